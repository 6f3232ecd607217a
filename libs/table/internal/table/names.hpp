// Finds a column by a name that a person typed.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace rt::table::internal {

/// The names of a table's columns. Their text must outlive it.
class NameIndex {
 public:
  explicit NameIndex(std::span<const std::string_view> names);

  /// The index of `wanted`, or failing that of the only name that differs just in case or in the marks
  /// between its words.
  std::optional<std::size_t> find(std::string_view wanted) const;

  /// Finds another table's names. Of two that differ so little, neither stands in for the other.
  std::vector<std::optional<std::size_t>> match(std::span<const std::string_view> wanted) const;

 private:
  std::unordered_map<std::string_view, std::size_t> exact_;
  std::unordered_map<std::string, std::optional<std::size_t>> loose_;
};

/// Like `NameIndex::find`, but throws an `Error` that suggests the nearest name.
std::size_t require_name(std::span<const std::string_view> names, std::string_view wanted, bool has_header,
                         std::string_view source);

}  // namespace rt::table::internal
