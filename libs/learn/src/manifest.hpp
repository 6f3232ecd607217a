// The file that describes a stored model: lines of "key value", from the format's version at the top to a
// checksum of all other lines at the bottom. docs/learners.md lists the keys.
#pragma once

#include <rt/learn/bagged_model.hpp>

namespace rt::learn::internal {

inline constexpr std::string_view manifest_name = "model.rt";

/// A model as its manifest gives it: the folds have no bytes yet.
struct Manifest {
  BaggedModel model;
  std::vector<std::string> fold_checksums{};
};

/// FNV-1a, as 16 hexadecimal digits. It finds damage, not forgery.
std::string checksum(std::string_view bytes);

/// A fold's model as the characters of its file.
inline std::string_view bytes_of(const FoldModel& fold) {
  return {reinterpret_cast<const char*>(fold.bytes.data()), fold.bytes.size()};
}

std::string write_manifest(const BaggedModel& model);

/// Throws `Error` if `text` starts as a manifest in a format newer than this release knows.
void refuse_newer_format(std::string_view text, std::string_view folder);

/// Throws `Error` if `text` is damaged or too new.
Manifest parse_manifest(std::string_view text, std::string_view folder);

/// The error for a model whose `file` is not as it was saved.
Error damaged(std::string_view folder, std::string_view file);

}  // namespace rt::learn::internal
