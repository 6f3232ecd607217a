// Most columns are plain numbers, plain dates or plainly text, and are read in one pass. A column is taken
// for numbers, or dates, until a cell is anything else. From then on its spellings are collected, and the
// rows before that cell are read again afterwards.
#pragma once

#include "column_type.hpp"
#include "scanner.hpp"

namespace rt::table::internal {

/// One column of a few rows. Taking them together keeps the processor's guesses right, and its cache warm.
struct Cells {
  std::span<const Record> rows;
  std::size_t field = 0;
  std::size_t lines_before = 0;

  std::string_view text(std::size_t row) const { return rows[row].fields[field]; }
  std::size_t line(std::size_t row) const { return lines_before + rows[row].line; }
};

/// Collects the cells of one column.
class ColumnBuilder {
 public:
  /// A column that is planned as text stays text whatever it holds. Any other may turn out otherwise.
  ColumnBuilder(ColumnReading plan, bool is_label, std::size_t expected_rows, Context& context);

  /// Takes the next rows' cells.
  void add(const Cells& cells);

  /// How many rows from the top must be given to `add_again`.
  std::size_t rows_to_repeat() const { return rows_to_repeat_; }
  void add_again(std::size_t first_row, const Cells& cells);

  /// Whether every cell so far was empty.
  bool is_blank() const { return state_ == State::undecided && missing_words_.empty(); }

  ColumnData finish() &&;

 private:
  enum class State : std::uint8_t { undecided, numbers, dates, words };

  bool add_value(std::string_view cell);
  std::optional<double> value_of(std::string_view cell);
  void start_words();

  bool is_declared_missing(std::string_view cell) const {
    return has_declared_ && context_.is_declared_missing(cell);
  }

  std::int32_t code_of(std::string_view cell, std::size_t line) {
    if (cell.empty() || is_declared_missing(cell)) return Column::missing_code;
    const std::int32_t code = spellings_.words.add(cell);
    if (static_cast<std::size_t>(code) == spellings_.lines.size()) spellings_.lines.push_back(line);
    return code;
  }

  State state_;
  char decimal_;
  bool has_declared_;
  bool is_label_;
  std::vector<double> numbers_;
  Spellings spellings_;
  Context& context_;
  ColumnReading plan_;
  std::size_t rows_to_repeat_ = 0;
  std::vector<std::string> missing_words_;
};

}  // namespace rt::table::internal
