// Decides what a column is once all of it has been seen. Each distinct spelling is judged once.
#pragma once

#include "context.hpp"
#include "dictionary.hpp"

#include <rt/table/table.hpp>

namespace rt::table::internal {

/// Above this, a double cannot tell one whole number from the next.
inline constexpr double max_exact_integer = 9007199254740991.0;

/// A column's cells as they were written.
struct Spellings {
  Dictionary words;
  /// For each word, the first line that has it.
  std::vector<std::size_t> lines;
  /// For each row, its word or `Column::missing_code`.
  std::vector<std::int32_t> codes;
};

/// A finished column.
struct ColumnData {
  std::string name;
  ColumnType type = ColumnType::number;
  bool verbatim = false;
  std::optional<char> decimal{};
  std::vector<double> numbers{};
  std::vector<std::int32_t> codes{};
  Dictionary levels{};
};

/// Whether `cell` is digits with a zero in front, as postal codes are and quantities are not.
inline bool is_padded_code(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '0' &&
         std::all_of(cell.begin(), cell.end(), [](char c) { return c >= '0' && c <= '9'; });
}

/// A number column if the words are numbers, give or take a stray one, and otherwise a text column.
ColumnData infer_column(const std::string& name, Spellings cells, std::optional<char> decimal,
                        Context& context);

/// A text column, even if the words are numbers.
ColumnData text_column(std::string name, Spellings cells, Context& context);

/// A text column of the words as they are.
ColumnData verbatim_column(std::string name, Spellings cells);

}  // namespace rt::table::internal
