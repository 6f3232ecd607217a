#pragma once

#include "encode.hpp"

#include <rt/learn/schema.hpp>

#include <optional>

namespace rt::learn::internal {

inline constexpr std::size_t max_classes = 1000;

/// The distinct values of a label column.
struct LabelValues {
  std::size_t count = 0;
  /// In ascending order. Of a number column, only as many as could be classes.
  std::vector<std::string> texts{};
  bool look_like_classes = true;
};

/// AutoGluon's rule: whole numbers are classes when there are few of them for the number of rows.
bool are_few_enough(std::size_t values, std::size_t rows);

/// A schema with its label, problem and classes set. Throws `Error` if nothing can be learned from `rows`.
Schema infer_label(const table::Column& column, std::span<const std::uint32_t> rows,
                   std::optional<Problem> wanted, std::string_view source);
Schema infer_label(std::string_view name, LabelValues values, std::optional<Problem> wanted,
                   std::string_view source);

/// Class indices or regression targets. Throws `Error` at a target that is too large to learn.
Encoded encode_label(const Schema& schema, const table::Column& column, std::string_view source);

/// For a regression whose label has `word`.
Error no_number_in_label(std::string_view about, std::string_view word);

/// `train.csv, column "age": `, the start of a message.
std::string about_column(std::string_view source, std::string_view column);

}  // namespace rt::learn::internal
