// Turns a column into numbers. The reader types each file by its own cells, so a column that was text in
// training may be numbers in a small test file, or the reverse; either kind is taken for either use.
#pragma once

#include <rt/table/table.hpp>

namespace rt::learn::internal {

/// A column's cells as numbers, with NaN for those that are missing or have no match.
struct Encoded {
  std::vector<double> cells;
  /// How many cells are not missing, and how many of those have no match.
  std::size_t present = 0;
  std::size_t unmatched = 0;
  std::string unmatched_example{};
  /// A spelling that matched only loosely, and what it was taken for.
  std::string loose_spelling{};
  std::string loose_category{};
};

/// The cells' values. A boolean is 0 or 1.
Encoded as_numbers(const table::Column& column);

/// 0 or 1, from any word for false or true, or from those numbers.
Encoded as_booleans(const table::Column& column);

/// Seconds since 1970. A number counts if it is a date in disguise, such as a spreadsheet's count of days.
Encoded as_dates(const table::Column& column);

/// The cells' indices in `categories`. A cell matches exactly, or else the one category that differs from
/// it only in case, typography or a final full stop, or else the one that is the same number,
/// boolean or date.
Encoded as_categories(const table::Column& column, std::span<const std::string> categories);

/// For each level of a text column, how many of `rows` have it.
std::vector<std::size_t> level_counts(const table::Column& column, std::span<const std::uint32_t> rows);

/// The values that a text column has in at `least` so many of `rows`, in byte order.
std::vector<std::string> levels_in(const table::Column& column, std::span<const std::uint32_t> rows,
                                   std::size_t least = 1);

}  // namespace rt::learn::internal
