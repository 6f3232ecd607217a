// Most columns are plain numbers or plainly text, and are read in one pass. A column is taken for numbers
// until a cell is anything else. From then on its spellings are collected, and the rows before that cell
// are read again afterwards.
#pragma once

#include "column_type.hpp"

namespace rt::table::internal {

/// Collects the cells of one column.
class ColumnBuilder {
 public:
  /// A column that is planned as text stays text whatever it holds. One planned as numbers may turn out text.
  ColumnBuilder(const ColumnReading& plan, std::size_t expected_rows, Context& context);

  /// Takes the next row's cell.
  void add(std::string_view cell, std::size_t line);

  /// How many rows from the top must be given to `add_again`.
  std::size_t rows_to_repeat() const { return rows_to_repeat_; }
  void add_again(std::size_t row, std::string_view cell, std::size_t line);

  /// Whether every cell so far was empty.
  bool is_blank() const { return !collects_words_ && !has_numbers_ && missing_words_.empty(); }

  ColumnData finish(std::string name) &&;

 private:
  bool add_number(std::string_view cell);
  std::int32_t code_of(std::string_view cell, std::size_t line);

  Context& context_;
  bool verbatim_;
  bool is_text_;
  std::optional<char> decimal_;
  bool collects_words_;
  bool has_numbers_ = false;
  std::size_t rows_to_repeat_ = 0;
  std::vector<double> numbers_;
  std::vector<std::string> missing_words_;
  Spellings spellings_;
};

}  // namespace rt::table::internal
