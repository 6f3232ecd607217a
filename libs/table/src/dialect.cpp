#include "dialect.hpp"

#include <table/numbers.hpp>

#include <compare>
#include <tuple>

namespace rt::table::internal {
namespace {

/// How well a delimiter fits, the weightier reason first.
struct Fit {
  std::size_t split_records = 0;
  std::size_t agreeing_records = 0;

  auto operator<=>(const Fit&) const = default;
};

Fit fit_of(std::string_view text, char delimiter) {
  constexpr std::size_t sample_records = 100;
  Scanner scanner(text, delimiter, "");
  std::vector<Record> split;
  std::size_t records = 0;
  try {
    for (Record record; records < sample_records && scanner.next(record);) {
      if (record.extent() > 0) ++records;
      if (record.extent() > 0 && record.fields.size() > 1) split.push_back(std::move(record));
      record = {};
    }
  } catch (const TooWide&) {
    // Choosing this delimiter leads to the error; passing it over would make the file one column.
    if (split.empty()) return {records + 1, 1};
  } catch (const Error&) {
    // Quotes can look unclosed under the wrong delimiter. Under the right one, the reading reports them.
    if (split.empty()) return {};
  }
  const std::size_t width = usual_width(split);
  const auto agrees = [&](const Record& record) { return record.fields.size() == width; };
  const Fit fit{split.size(), static_cast<std::size_t>(std::count_if(split.begin(), split.end(), agrees))};
  const bool short_table_under_long_title = width > 2 && fit.agreeing_records > 2;
  return 2 * fit.split_records >= records || short_table_under_long_title ? fit : Fit{};
}

std::string shown(char delimiter) { return delimiter == '\t' ? "tab" : in_quotes({&delimiter, 1}); }

/// Of a column whose every point has three digits after it. With three fixed decimals all its numbers would
/// have a point, and with as few as needed some would have two.
bool has_points_for_thousands(std::span<const Record> rows, std::size_t column) {
  constexpr std::size_t enough_points = 20;
  std::size_t points = 0;
  std::size_t bare = 0;
  for (const Record& row : rows) {
    if (column >= row.fields.size() || !is_number(row.fields[column])) continue;
    ++(row.fields[column].find('.') == std::string_view::npos ? bare : points);
  }
  return points >= enough_points && bare > 0;
}

bool can_delimit(char c) { return c > 0 && c != '"' && c != '\n' && c != '\r'; }

}  // namespace

std::vector<Record> take_sample(Scanner scanner, std::size_t max_records) {
  constexpr std::size_t max_sample_cells = 200'000;
  constexpr std::size_t min_records = 10;
  std::vector<Record> sample;
  std::size_t cells = 0;
  while (sample.size() < max_records && (cells < max_sample_cells || sample.size() < min_records)) {
    Record record;
    if (!sample.empty()) record.fields.reserve(sample.back().fields.size());
    if (!scanner.next(record)) break;
    if (record.extent() == 0) continue;
    cells += record.fields.size();
    sample.push_back(std::move(record));
  }
  return sample;
}

std::size_t usual_width(std::span<const Record> records) {
  std::vector<std::size_t> counts(1);
  for (const Record& record : records) {
    counts.resize(std::max(counts.size(), record.fields.size() + 1));
    ++counts[record.fields.size()];
  }
  return counts.rend() - std::max_element(counts.rbegin(), counts.rend()) - 1;
}

char choose_delimiter(std::string_view text, Context& context) {
  if (const auto given = context.options.delimiter) {
    if (!can_delimit(*given))
      throw Error("--delimiter takes an ASCII character other than a quote or line end");
    return *given;
  }
  const bool declared = text.size() > 5 && text.starts_with("sep=") && (text[5] == '\n' || text[5] == '\r');
  if (declared && can_delimit(text[4])) return text[4];

  // A tie goes to the earlier: commas turn up inside the fields of other files more than the reverse.
  char best = ',';
  char rival = 0;
  Fit best_fit;
  for (char candidate : {'\t', ';', ',', '|'}) {
    const Fit fit = fit_of(text, candidate);
    if (fit > best_fit) {
      best = candidate;
      best_fit = fit;
      rival = 0;
    } else if (fit == best_fit && fit != Fit{}) {
      rival = candidate;
    }
  }
  if (rival != 0) {
    context.notify(cat({"fields are split at ", shown(best), ", though ", shown(rival),
                        " fits too; pass --delimiter to choose"}));
  }
  return best;
}

std::optional<char> choose_decimal(std::span<const Record> rows, std::span<const std::string> names,
                                   char delimiter, Context& context) {
  if (const auto given = context.options.decimal) {
    if (*given != '.' && *given != ',') throw Error("--decimal takes a point or a comma");
    return *given;
  }
  DecimalVotes votes;
  std::size_t line = 0;
  std::size_t column = 0;
  for (const Record& row : rows) {
    for (std::size_t field = 0; field < std::min(row.fields.size(), names.size()); ++field) {
      if (votes.ambiguous.empty()) std::tie(line, column) = std::pair(row.line, field);
      votes.add(row.fields[field]);
    }
  }
  if (const auto winner = votes.winner()) return *winner;
  if (votes.ambiguous.empty()) return {};

  // Semicolons are what spreadsheets write where the comma is the decimal mark.
  const bool has_comma = votes.ambiguous.find(',') != std::string::npos;
  const char mark = delimiter == ';' && (has_comma || has_points_for_thousands(rows, column)) ? ',' : '.';
  if (has_comma || delimiter == ';') {
    const bool marks_decimals = votes.ambiguous.find(mark) != std::string::npos;
    context.notices.push_back(
        cat({context.place_of(line), ", column ", in_quotes(names[column]), ": the mark in ",
             in_quotes(votes.ambiguous), " is taken to set off ", marks_decimals ? "decimals" : "thousands",
             "; pass --decimal ", mark == '.' ? "," : ".", " if it sets off ",
             marks_decimals ? "thousands" : "decimals"}));
  }
  return mark;
}

}  // namespace rt::table::internal
