#include "column_type.hpp"

#include <table/cell_text.hpp>
#include <table/dates.hpp>
#include <table/numbers.hpp>

#include <cmath>
#include <map>
#include <random>

namespace rt::table::internal {
namespace {

/// A column may contradict the file's decimal mark, as one pasted in from elsewhere does.
std::optional<char> decimal_of(const Dictionary& words, std::optional<char> file_decimal,
                               const Context& context) {
  constexpr std::size_t max_votes = 10'000;
  if (context.options.decimal) return file_decimal;
  DecimalVotes votes;
  for (std::size_t word = 0; word < std::min(words.size(), max_votes); ++word) votes.add(words[word]);
  return votes.winner() ? votes.winner() : file_decimal;
}

/// A look at a few rows spares a million names the test of whether most of them are numbers. If half did fit,
/// the chance that under a tenth of the sample does would be below 1e-40.
bool may_be_mostly(bool (*fits)(std::string_view), const Spellings& cells) {
  constexpr std::size_t sample_rows = 256;
  if (cells.words.size() <= 4 * sample_rows) return true;
  std::minstd_rand random;
  std::size_t fitting = 0;
  for (std::size_t i = 0; i < sample_rows; ++i) {
    const std::int32_t code = cells.codes[random() % cells.codes.size()];
    if (code == Column::missing_code || is_missing_number(cells.words[code]) || fits(cells.words[code]))
      ++fitting;
  }
  return 10 * fitting >= sample_rows;
}

/// Whether each word is a level as it stands.
bool are_tidy(const Dictionary& words) {
  for (std::size_t word = 0; word < words.size(); ++word) {
    if (is_missing_word(words[word]) || (!is_ascii(words[word]) && tidy(words[word]) != words[word]))
      return false;
  }
  return true;
}

/// Makes the first spelling of each value a level, unless there are too many to be classes.
void keep_spellings(const Spellings& cells, ColumnData& column) {
  constexpr std::size_t max_values = 1000;
  std::map<double, std::int32_t> first;
  std::vector<bool> seen(cells.words.size());
  for (std::size_t row = 0; row < cells.codes.size(); ++row) {
    if (std::isnan(column.numbers[row]) || seen[cells.codes[row]]) continue;
    seen[cells.codes[row]] = true;
    first.emplace(column.numbers[row], cells.codes[row]);
    if (first.size() > max_values) return;
  }
  for (const auto& [number, word] : first) {
    column.level_numbers.push_back(number);
    column.levels.add(cells.words[word]);
  }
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

std::vector<std::size_t> Spellings::rows_by_word() const {
  std::vector<std::size_t> rows(words.size());
  for (std::int32_t code : codes) {
    if (code != Column::missing_code) ++rows[code];
  }
  return rows;
}

std::vector<double> Spellings::spread(std::span<const double> values) const {
  std::vector<double> numbers;
  numbers.reserve(codes.size());
  for (std::int32_t code : codes)
    numbers.push_back(code == Column::missing_code ? missing_number : values[code]);
  return numbers;
}

void Remarks::add(std::size_t word, std::string_view message) const {
  context.notices.push_back(cat({context.place_of(cells.lines[word]), ", column ", in_quotes(column), ": ",
                                 in_quotes(cells.words[word]), " ", message}));
}

void Remarks::note_missing_words() const {
  for (std::size_t word = 0; word < cells.words.size(); ++word) {
    if (is_missing_number(cells.words[word])) context.note_missing_word(cells.words[word]);
  }
}

void Remarks::add_strays(std::size_t word, std::size_t rows, std::string_view kind, bool stays_text) const {
  if (stays_text) {
    add(word,
        cat({"is not a ", kind, ", so the column is read as text; pass it to --missing if it stands for no ",
             "value, or check ", kind == "date" ? "--date-order" : "--decimal"}));
  } else {
    add(word, cat({"is not a ", kind, "; ", counted(rows, "such cell"),
                   " read as missing; pass the column to --text to keep every word"}));
  }
}

ColumnData infer_column(const ColumnReading& plan, Spellings cells, bool is_label, Context& context) {
  const Remarks remarks{plan.name, cells, context};
  const std::optional<char> decimal = decimal_of(cells.words, plan.decimal, context);
  std::optional<ColumnData> column = boolean_column(remarks);
  if (!column && may_be_mostly(is_date, cells)) column = date_column(plan, remarks);
  if (!column && may_be_mostly(is_number, cells)) column = number_column(decimal, remarks);
  if (column && (is_label || column->type == ColumnType::boolean)) keep_spellings(cells, *column);
  if (!column) column = text_column(plan.name, std::move(cells), context);
  column->name = plan.name;
  column->decimal = decimal;
  return std::move(*column);
}

ColumnData text_column(std::string name, Spellings cells, Context& context) {
  remark_on_twins({name, cells, context});
  ColumnData column{.name = std::move(name), .type = ColumnType::text, .codes = std::move(cells.codes)};
  if (are_tidy(cells.words)) {
    column.levels = std::move(cells.words);
    return column;
  }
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
