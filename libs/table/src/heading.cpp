#include "heading.hpp"

#include "dialect.hpp"

#include <table/cell_text.hpp>
#include <table/dates.hpp>
#include <table/numbers.hpp>

#include <unordered_set>

namespace rt::table::internal {
namespace {

using Records = std::span<const Record>;

/// How the cells of one record compare with the columns below it.
struct Contrast {
  std::size_t words_over_numbers = 0;
  std::size_t numbers_over_numbers = 0;
  std::size_t gaps_over_numbers = 0;
  std::size_t recurring_words = 0;
  std::size_t new_words = 0;
  /// New words above a column whose own values repeat, so that a new one is a surprise.
  std::size_t surprising_words = 0;
};

bool is_gap(std::string_view cell, const Context& context) {
  return cell.empty() || is_missing_number(cell) || context.is_declared_missing(cell);
}

/// Whether all the record's cells are missing, and such a row is wanted. Several dashes are a rule.
bool is_kept_empty_row(const Record& record, const Context& context) {
  return context.options.keep_empty_rows &&
         std::all_of(record.fields.begin(), record.fields.end(),
                     [&](std::string_view cell) { return is_gap(cell, context) && !cell.starts_with("--"); });
}

std::vector<std::string_view> values_in(std::size_t column, Records rows, const Context& context) {
  std::vector<std::string_view> values;
  for (const Record& row : rows) {
    if (column < row.fields.size() && !is_gap(row.fields[column], context))
      values.push_back(row.fields[column]);
  }
  return values;
}

bool mostly(bool (*fits)(std::string_view), std::span<const std::string_view> values) {
  const auto judged = values.first(std::min<std::size_t>(values.size(), 50));
  return 2 * static_cast<std::size_t>(std::count_if(judged.begin(), judged.end(), fits)) > judged.size();
}

Contrast contrast(const Record& record, Records below, const Context& context) {
  // A header that comes again, where files were joined, must not count as recurring values.
  const auto repeats = [&](const Record& row) { return row.fields == record.fields; };
  const std::size_t copies = std::count_if(below.begin(), below.end(), repeats);
  Contrast result;
  for (std::size_t column = 0; column < record.fields.size(); ++column) {
    const std::string_view cell = record.fields[column];
    const std::vector<std::string_view> values = values_in(column, below, context);
    // Dates count as numbers only among dates: above numbers, they are names.
    const auto fits = (values.empty() ? is_date(cell) : mostly(is_date, values)) ? is_date : is_number;
    if (values.empty() ? fits(cell) : mostly(fits, values)) {
      ++(is_gap(cell, context) ? result.gaps_over_numbers
         : fits(cell)          ? result.numbers_over_numbers
                               : result.words_over_numbers);
    } else if (static_cast<std::size_t>(std::count(values.begin(), values.end(), cell)) > copies) {
      ++result.recurring_words;
    } else if (!is_gap(cell, context)) {
      ++result.new_words;
      const std::unordered_set<std::string_view> distinct(values.begin(), values.end());
      if (values.size() >= 4 * std::max<std::size_t>(distinct.size(), 1)) ++result.surprising_words;
    }
  }
  return result;
}

/// Whether the record's numbers go up by one, as numbered columns and years do.
bool counts_up(const Record& record, bool must_start_low) {
  std::size_t length = 0;
  double previous = 0;
  for (std::string_view cell : record.fields) {
    double value = 0;
    if (!parse_plain_number(cell, '.', value)) continue;
    if (length > 0 ? value != previous + 1 : must_start_low && value != 0 && value != 1) return false;
    previous = value;
    ++length;
  }
  return length >= (must_start_low ? 5 : 3);
}

bool is_header(const Record& record, Records below, Context& context) {
  if (context.options.header) return *context.options.header;
  if (is_kept_empty_row(record, context)) return false;
  const Contrast seen = contrast(record, below, context);
  const bool counting = counts_up(record, seen.new_words + seen.words_over_numbers == 0);
  bool header = false;
  bool sure = false;
  if (seen.words_over_numbers > 0) {
    header = seen.words_over_numbers > seen.recurring_words ||
             (seen.numbers_over_numbers == 0 && seen.surprising_words >= seen.recurring_words);
    sure = header && seen.numbers_over_numbers == 0;
  } else if (seen.numbers_over_numbers == 0) {
    header = seen.recurring_words + seen.gaps_over_numbers <= seen.surprising_words;
    sure = header && seen.surprising_words > 0;
  } else {
    header = seen.recurring_words == 0 && counting;
  }
  if (sure) return header;
  context.notify(record.line, header
                                  ? "taken for the header; pass --no-header if it is a row"
                                  : "taken for a row, so the columns are c1, c2 and so on; pass --header if "
                                    "it names them");
  return header;
}

/// A title, a remark or a row of group names: words, in fewer cells than the table has.
bool is_title(const Record& record, Records below, const Context& context) {
  const std::size_t width = usual_width(below);
  if (width == 1 || is_kept_empty_row(record, context)) return false;
  if (record.fields[0].starts_with('#') && record.fields.size() != width) return true;
  if (record.fields.size() == 1) return true;
  if (context.options.header && (!*context.options.header || record.filled() > 1)) return false;
  const auto first =
      std::find_if(record.fields.begin(), record.fields.end(), [](auto f) { return !f.empty(); });
  if (is_number(*first) || (is_date(*first) && mostly(is_date, values_in(0, below, context)))) return false;
  if (record.filled() >= width) return false;
  const Contrast seen = contrast(record, below, context);
  if (record.filled() == 1 && width > 2) return seen.recurring_words == 0;

  // Anything fuller could be a sparse row or a header with gaps, unless a better header follows.
  constexpr std::size_t max_lines_to_header = 20;
  for (std::size_t i = 0; i + 1 < below.size() && i < max_lines_to_header; ++i) {
    if (below[i].filled() <= record.filled() || 2 * below[i].filled() <= width) continue;
    const Contrast next = contrast(below[i], below.subspan(i + 1), context);
    const bool sparse = 2 * record.filled() <= width;
    if (next.recurring_words > 0 || (!sparse && next.numbers_over_numbers > 0)) return false;
    return next.words_over_numbers > 0 || (record.filled() == 1 && !record.fields[0].empty());
  }
  return false;
}

/// Units, the dashes of a Markdown table, or the lower half of a header: no number where numbers belong.
bool is_subheader(const Record& record, Records below, const Context& context) {
  if (is_kept_empty_row(record, context)) return false;
  const auto is_rule = [](std::string_view cell) {
    return cell.find_first_not_of("-:=") == std::string_view::npos;
  };
  if (record.fields.size() > 1 && std::all_of(record.fields.begin(), record.fields.end(), is_rule))
    return true;
  const Contrast seen = contrast(record, below, context);
  const bool beyond_doubt = seen.words_over_numbers > 1 || seen.new_words == 0;
  return seen.words_over_numbers > 0 && beyond_doubt && seen.numbers_over_numbers + seen.recurring_words == 0;
}

std::vector<std::string> distinct_names(std::span<const std::string> header, std::size_t width,
                                        Context& context) {
  std::vector<std::string> names(width);
  std::transform(header.begin(), header.end(), names.begin(), tidy);
  const std::unordered_set<std::string> written(names.begin(), names.end());
  std::unordered_set<std::string> taken;
  std::vector<std::string> renamed;
  for (std::size_t column = 0; column < width; ++column) {
    std::string& name = names[column];
    if (!name.empty() && taken.insert(name).second) continue;
    const bool repeated = !name.empty();
    name = cat({name, repeated ? "_c" : "c", std::to_string(column + 1)});
    while (written.contains(name) || !taken.insert(name).second) name += '_';
    if (repeated) renamed.push_back(name);
  }
  if (!renamed.empty()) context.notify(cat({"columns that repeat a name are called ", listed(renamed)}));
  return names;
}

}  // namespace

Heading find_heading(Records sample, Context& context) {
  constexpr std::size_t max_title_lines = 100;
  std::size_t top = 0;
  while (top + 1 < sample.size() && top < max_title_lines &&
         is_title(sample[top], sample.subspan(top + 1), context)) {
    ++top;
  }
  if (top > 0) {
    context.notify(sample[0].line, cat({"left out ", counted(top, "line"), " above the table, starting with ",
                                        in_quotes(sample[0].fields[0])}));
  }

  Heading heading{.first_row = top};
  std::size_t width = sample[top].fields.size();
  const std::size_t notices = context.notices.size();
  if (is_header(sample[top], sample.subspan(top + 1), context)) {
    heading.has_clear_header = context.notices.size() == notices;
    heading.header.assign(sample[top].fields.begin(), sample[top].fields.end());
    const Records rows = sample.subspan(++heading.first_row);
    if (rows.size() > 1 && is_subheader(rows[0], rows.subspan(1), context)) {
      context.notify(rows[0].line, "left out as units or a second header, since it has no numbers");
      ++heading.first_row;
    }
  } else {
    width = std::max(width, usual_width(sample.subspan(top)));
  }
  heading.names = distinct_names(heading.header, width, context);
  const auto first_column = values_in(0, sample.subspan(heading.first_row), context);
  heading.numbers_in_first_column = mostly(is_number, first_column) || mostly(is_date, first_column);
  return heading;
}

}  // namespace rt::table::internal
