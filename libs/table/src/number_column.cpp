#include "column_type.hpp"

#include <table/cell_text.hpp>
#include <table/numbers.hpp>

#include <cmath>

namespace rt::table::internal {
namespace {

/// What comes of reading each of a column's words as a number.
struct NumberReading {
  std::vector<double> values;
  std::size_t number_rows = 0;
  std::size_t stray_rows = 0;
  std::size_t distinct_numbers = 0;
  std::string unit;
  /// The earliest word of each kind that needs a remark.
  std::optional<std::size_t> stray{}, padded{}, rounded{}, reworded{};
};

/// Gives up, with no number rows, as soon as half the column is something else.
NumberReading read_numbers(const Spellings& cells, char decimal) {
  const std::vector<std::size_t> rows = cells.rows_by_word();
  NumberReading reading{.values = std::vector<double>(rows.size(), missing_number)};
  for (std::size_t word = 0; word < rows.size(); ++word) {
    const std::string_view text = cells.words[word];
    if (is_missing_number(text)) continue;
    const auto number = parse_written_number(text, decimal);
    if (number && reading.unit.empty()) reading.unit = number->unit;
    if (!number || (!number->unit.empty() && number->unit != reading.unit)) {
      cells.keep_earliest(reading.stray, word);
      reading.stray_rows += rows[word];
      if (2 * reading.stray_rows > cells.codes.size()) return {};
      continue;
    }
    reading.values[word] = number->value;
    reading.number_rows += rows[word];
    ++reading.distinct_numbers;
    if (is_padded_code(text)) cells.keep_earliest(reading.padded, word);
    const bool whole = text.find_first_not_of("+-0123456789") == std::string_view::npos;
    if (whole && std::abs(number->value) > max_exact_integer) cells.keep_earliest(reading.rounded, word);
    if (double plain = 0; !parse_plain_number(text, decimal, plain))
      cells.keep_earliest(reading.reworded, word);
  }
  return reading;
}

/// Few distinct numbers beside a word are likelier categories, such as 1, 2, 3 and "more", unless the word is
/// very rare or stands once.
bool are_strays_slips(const NumberReading& reading) {
  constexpr std::size_t max_category_numbers = 10;
  if (reading.stray_rows == 1) return reading.number_rows >= max_category_numbers;
  const std::size_t rarity =
      reading.distinct_numbers > max_category_numbers ? values_per_stray : 10 * values_per_stray;
  return reading.number_rows >= rarity * reading.stray_rows;
}

bool is_number_column(const NumberReading& reading, const Remarks& remarks) {
  if (reading.number_rows <= reading.stray_rows) return false;
  if (reading.padded) {
    remarks.add(*reading.padded, "has a leading zero, so the column is read as text");
    return false;
  }
  if (!reading.stray) return true;
  const bool stays_text = !are_strays_slips(reading);
  remarks.add_strays(*reading.stray, reading.stray_rows, "number", stays_text);
  return !stays_text;
}

}  // namespace

std::optional<ColumnData> number_column(std::optional<char> decimal, const Remarks& remarks) {
  const NumberReading reading = read_numbers(remarks.cells, decimal.value_or('.'));
  if (!is_number_column(reading, remarks)) return {};
  if (reading.rounded)
    remarks.add(*reading.rounded, "is rounded; pass the column to --text to keep every digit");
  if (reading.reworded) {
    remarks.add(*reading.reworded, cat({"is read as ", number_text(reading.values[*reading.reworded]),
                                        "; pass --decimal or --text if that is wrong"}));
  }
  remarks.note_missing_words();
  return ColumnData{.numbers = remarks.cells.spread(reading.values)};
}

}  // namespace rt::table::internal
