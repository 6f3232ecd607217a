// Decides what a column is once all of it has been seen. Each distinct spelling is judged once.
#pragma once

#include "context.hpp"
#include "dictionary.hpp"

#include <rt/table/table.hpp>

#include <limits>

namespace rt::table::internal {

/// Above this, a double cannot tell one whole number from the next.
inline constexpr double max_exact_integer = 9007199254740991.0;

inline constexpr double missing_number = std::numeric_limits<double>::quiet_NaN();

/// A column keeps its type while it has this many values for each stray word.
inline constexpr std::size_t values_per_stray = 20;

/// A column's cells as they were written.
struct Spellings {
  Dictionary words;
  /// For each word, the first line that has it.
  std::vector<std::size_t> lines;
  /// For each row, its word or `Column::missing_code`.
  std::vector<std::int32_t> codes;

  /// For each word, how many rows have it.
  std::vector<std::size_t> rows_by_word() const;
  /// For each row, the value of its word, or NaN.
  std::vector<double> spread(std::span<const double> values) const;

  /// Makes `word` the `earliest` unless that comes before it in the file.
  void keep_earliest(std::optional<std::size_t>& earliest, std::size_t word) const {
    if (!earliest || lines[word] < lines[*earliest]) earliest = word;
  }
};

/// Says something about the words of one column.
struct Remarks {
  std::string_view column;
  const Spellings& cells;
  Context& context;

  void add(std::size_t word, std::string_view message) const;

  /// Reports the words that mean "missing" anywhere but among text.
  void note_missing_words() const;

  /// Reports `rows` cells that are no `kind` of value, and what became of them or of their column.
  void add_strays(std::size_t word, std::size_t rows, std::string_view kind, bool stays_text) const;
};

/// A finished column.
struct ColumnData {
  std::string name;
  ColumnType type = ColumnType::number;
  bool verbatim = false;
  std::optional<char> decimal{};
  std::optional<DateOrder> date_order{};
  std::vector<double> numbers{};
  std::vector<std::int32_t> codes{};
  Dictionary levels{};
  /// What each level stands for, in a column that is not text. Ascending.
  std::vector<double> level_numbers{};
};

/// Whether `cell` is digits with a zero in front, as postal codes are and quantities are not.
inline bool is_padded_code(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '0' &&
         std::all_of(cell.begin(), cell.end(), [](char c) { return c >= '0' && c <= '9'; });
}

/// A column of booleans, dates or numbers if that is what the words are, and otherwise a text column.
ColumnData infer_column(const ColumnReading& plan, Spellings cells, bool is_label, Context& context);

/// Nothing unless the words are of that type. Numbers and dates may have a few stray words among them.
std::optional<ColumnData> boolean_column(const Remarks& remarks);
std::optional<ColumnData> date_column(const ColumnReading& plan, const Remarks& remarks);
std::optional<ColumnData> number_column(std::optional<char> decimal, const Remarks& remarks);

/// Turns a column of numbers into dates if its name says so, and all are 20240131 or a spreadsheet's count of
/// days.
void unmask_dates(ColumnData& column, const ColumnReading& plan, Context& context);

/// A text column, even if the words are numbers.
ColumnData text_column(std::string name, Spellings cells, Context& context);

/// A text column of the words as they are.
ColumnData verbatim_column(std::string name, Spellings cells);

}  // namespace rt::table::internal
