#include "column_type.hpp"

#include <table/cell_text.hpp>
#include <table/numbers.hpp>

#include <cmath>
#include <limits>
#include <optional>

namespace rt::table::internal {
namespace {

constexpr double missing_number = std::numeric_limits<double>::quiet_NaN();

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

/// Says something about one word of one column.
struct Remarks {
  std::string_view column;
  const Spellings& cells;
  Context& context;

  void add(std::size_t word, std::string_view message) const {
    context.notices.push_back(cat({place(context.source, cells.lines[word]), ", column ", in_quotes(column),
                                   ": ", in_quotes(cells.words[word]), " ", message}));
  }
};

/// A column may contradict the file's decimal mark, as one pasted in from elsewhere does.
std::optional<char> decimal_of(const Dictionary& words, std::optional<char> file_decimal,
                               const Context& context) {
  constexpr std::size_t max_votes = 10'000;
  if (context.options.decimal) return file_decimal;
  DecimalVotes votes;
  for (std::size_t word = 0; word < std::min(words.size(), max_votes); ++word) votes.add(words[word]);
  return votes.winner() ? votes.winner() : file_decimal;
}

/// Gives up, with no number rows, as soon as half the column is something else.
NumberReading read_numbers(const Spellings& cells, char decimal) {
  std::vector<std::size_t> rows(cells.words.size());
  for (std::int32_t code : cells.codes) {
    if (code != Column::missing_code) ++rows[code];
  }
  NumberReading reading{.values = std::vector<double>(rows.size(), missing_number)};
  for (std::size_t word = 0; word < rows.size(); ++word) {
    const auto keep_earliest = [&](std::optional<std::size_t>& earliest) {
      if (!earliest || cells.lines[word] < cells.lines[*earliest]) earliest = word;
    };
    const std::string_view text = cells.words[word];
    if (is_missing_number(text)) continue;
    const auto number = parse_written_number(text, decimal);
    if (number && reading.unit.empty()) reading.unit = number->unit;
    if (!number || (!number->unit.empty() && number->unit != reading.unit)) {
      keep_earliest(reading.stray);
      reading.stray_rows += rows[word];
      if (2 * reading.stray_rows > cells.codes.size()) return {};
      continue;
    }
    reading.values[word] = number->value;
    reading.number_rows += rows[word];
    ++reading.distinct_numbers;
    if (is_padded_code(text)) keep_earliest(reading.padded);
    const bool whole = text.find_first_not_of("+-0123456789") == std::string_view::npos;
    if (whole && std::abs(number->value) > max_exact_integer) keep_earliest(reading.rounded);
    if (double plain = 0; !parse_plain_number(text, decimal, plain)) keep_earliest(reading.reworded);
  }
  return reading;
}

/// Few distinct numbers beside a word are likelier categories, such as 1, 2, 3 and "more", than a slip.
bool is_number_column(const NumberReading& reading, const Remarks& remarks) {
  constexpr std::size_t numbers_per_stray = 20;
  constexpr std::size_t max_category_numbers = 10;
  if (reading.number_rows <= reading.stray_rows) return false;
  if (reading.padded) {
    remarks.add(*reading.padded, "has a leading zero, so the column is read as text");
    return false;
  }
  if (!reading.stray) return true;
  if (reading.number_rows < numbers_per_stray * reading.stray_rows ||
      reading.distinct_numbers <= max_category_numbers) {
    remarks.add(*reading.stray,
                "is not a number, so the column is read as text; pass it to --missing if it "
                "stands for no value, or check --decimal");
    return false;
  }
  remarks.add(*reading.stray, cat({"is not a number; ", counted(reading.stray_rows, "such cell"),
                                   " read as missing; pass the column to --text to keep every word"}));
  return true;
}

ColumnData number_column(const NumberReading& reading, const Remarks& remarks) {
  if (reading.rounded)
    remarks.add(*reading.rounded, "is rounded; pass the column to --text to keep every digit");
  if (reading.reworded) {
    remarks.add(*reading.reworded, cat({"is read as ", number_text(reading.values[*reading.reworded]),
                                        "; pass --decimal or --text if that is wrong"}));
  }
  const Spellings& cells = remarks.cells;
  for (std::size_t word = 0; word < cells.words.size(); ++word) {
    if (is_missing_number(cells.words[word])) remarks.context.note_missing_word(cells.words[word]);
  }
  ColumnData column{.name = std::string(remarks.column)};
  column.numbers.reserve(cells.codes.size());
  for (std::int32_t code : cells.codes) {
    column.numbers.push_back(code == Column::missing_code ? missing_number : reading.values[code]);
  }
  return column;
}

/// Near twins stay apart, since case can matter, but they are more often a slip. Free text is not checked.
void remark_on_twins(const Remarks& remarks) {
  constexpr std::size_t max_checked_words = 1000;
  const Dictionary& words = remarks.cells.words;
  if (words.size() > max_checked_words) return;
  Dictionary keys;
  std::vector<std::string> first_with_key;
  for (std::size_t word = 0; word < words.size(); ++word) {
    std::string text = tidy(words[word]);
    const std::size_t key = keys.add(loose_key(text));
    if (key == first_with_key.size()) {
      first_with_key.push_back(std::move(text));
    } else if (first_with_key[key] != text) {
      remarks.add(word, cat({"and ", in_quotes(first_with_key[key]),
                             " are kept as different values; spell them alike if they are one"}));
      return;
    }
  }
}

}  // namespace

ColumnData infer_column(const std::string& name, Spellings cells, std::optional<char> decimal,
                        Context& context) {
  const Remarks remarks{name, cells, context};
  decimal = decimal_of(cells.words, decimal, context);
  const NumberReading reading = read_numbers(cells, decimal.value_or('.'));
  ColumnData column = is_number_column(reading, remarks) ? number_column(reading, remarks)
                                                         : text_column(name, std::move(cells), context);
  column.decimal = decimal;
  return column;
}

ColumnData text_column(std::string name, Spellings cells, Context& context) {
  remark_on_twins({name, cells, context});
  ColumnData column{.name = std::move(name), .type = ColumnType::text, .codes = std::move(cells.codes)};
  std::vector<std::int32_t> levels(cells.words.size(), Column::missing_code);
  for (std::size_t word = 0; word < levels.size(); ++word) {
    const std::string text = tidy(cells.words[word]);
    if (is_missing_word(text)) {
      context.note_missing_word(text);
    } else if (!text.empty()) {
      levels[word] = column.levels.add(text);
    }
  }
  for (std::int32_t& code : column.codes) code = code == Column::missing_code ? code : levels[code];
  return column;
}

ColumnData verbatim_column(std::string name, Spellings cells) {
  return {.name = std::move(name),
          .type = ColumnType::text,
          .verbatim = true,
          .codes = std::move(cells.codes),
          .levels = std::move(cells.words)};
}

}  // namespace rt::table::internal
