// The file that describes a stored model: its schema's lines, then those of its bags. docs/training.md lists
// the keys.
#pragma once

#include <rt/learn/ensemble.hpp>

namespace rt::learn::internal {

inline constexpr std::string_view manifest_name = "model.rt";

/// The folds of all bags are numbered through.
std::string fold_file(std::size_t index);

/// A model as its manifest gives it: the folds have no bytes yet.
struct Manifest {
  Ensemble model;
  std::vector<std::string> fold_checksums{};
};

std::string checksum(std::string_view bytes);

/// Whether the bags can predict: each has folds, some have weight, and any stacked ones have inputs.
bool is_whole(std::span<const Bag> bags);

std::string write_manifest(const Ensemble& model);

/// Throws `Error` if `text` starts as a manifest in a format newer than this release knows.
void refuse_newer_format(std::string_view text, std::string_view folder);

/// Throws `Error` if `text` is damaged or too new.
Manifest parse_manifest(std::string_view text, std::string_view folder);

/// The error for a model whose `file` is not as it was saved.
Error damaged(std::string_view folder, std::string_view file);

}  // namespace rt::learn::internal
