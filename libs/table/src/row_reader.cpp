#include "row_reader.hpp"

#include <table/cell_text.hpp>
#include <table/dates.hpp>
#include <table/numbers.hpp>

namespace rt::table::internal {
namespace {

bool is_total(std::string_view cell) {
  if (cell.size() < 5 || (cell[0] | 0x20) < 'g') return false;
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return same_letters(cell, "total") || same_letters(cell, "totals") || same_letters(cell, "grand total");
}

}  // namespace

bool RowReader::next(Record& row) {
  const std::size_t width = heading_.names.size();
  Tally empty;
  bool after_blank = false;
  while (footer_.count == 0 && scanner_.next(row)) {
    if (row.extent() == 0) {
      if (context_.options.keep_empty_rows && (width == 1 || row.fields.size() > 1)) {
        empty_rows_.add(row.line);
        row.fields.resize(width);
        return true;
      }
      // A blank line is only spacing, but bare delimiters could be a row whose values are all missing.
      if (row.fields.size() >= width) empty.add(row.line);
      after_blank = true;
    } else if (repeats_header(row) ||
               (width > 1 && row.fields.size() == 1 && row.fields[0].starts_with('#'))) {
      remarks_.add(row.line);
    } else if (!looks_like_note(row, after_blank) || !starts_footer(row)) {
      empty_rows_.add(empty.first_line, empty.count);
      if (row.fields.size() != width) fit_to_width(row);
      return true;
    }
  }
  return false;
}

void RowReader::report(Context& context) const {
  const auto tell = [&](const Tally& tally, std::string_view verb, std::string_view noun,
                        std::string_view rest) {
    if (tally.count > 0) context.notify(tally.first_line, cat({verb, counted(tally.count, noun), rest}));
  };
  tell(short_rows_, "filled up ", "short row", " with missing values, starting here");
  tell(empty_rows_, context.options.keep_empty_rows ? "kept " : "left out ", "row",
       " with no values, starting here");
  tell(remarks_, "left out ", "line", " with a comment or the header again, starting here");
  tell(footer_, "left out ", "line", cat({" below the table, starting with ", in_quotes(footer_start_)}));
}

bool RowReader::repeats_header(const Record& record) const {
  const std::vector<std::string>& header = heading_.header;
  if (header.size() < 2 || header.size() != record.fields.size()) return false;
  std::string_view first = record.fields[0];
  if (first.starts_with("\uFEFF")) first.remove_prefix(3);
  return first == header[0] && std::equal(header.begin() + 1, header.end(), record.fields.begin() + 1);
}

bool RowReader::looks_like_note(const Record& record, bool after_blank) const {
  const std::size_t width = heading_.names.size();
  const std::string_view first = record.fields[0];
  if (width == 1) return false;
  if (is_total(first)) return !totals_are_rows_;
  const bool alone = record.extent() == 1;
  const bool short_row = record.fields.size() < width;
  if ((!alone && !short_row) || first.empty() || is_missing_number(first) || is_number(first)) return false;
  if (context_.is_declared_missing(first) || is_date(first)) return false;
  const bool marked =
      first[0] == '*' || first[0] == '#' || first.starts_with("Source:") || first.starts_with("Note:");
  const bool prose = first.find(' ') != std::string_view::npos;
  const bool stands_out =
      heading_.numbers_in_first_column || (short_row && (prose || first.starts_with("```")));
  return marked || (after_blank && prose) || (alone && stands_out);
}

bool RowReader::starts_footer(const Record& record) {
  if (record.line >= known_row_line_) {
    Scanner ahead = scanner_;
    Record next;
    std::size_t lines = 1;
    while (known_row_line_ <= record.line && ahead.next(next)) {
      if (next.extent() == 0) continue;
      if (!looks_like_note(next, true)) known_row_line_ = next.line;
      ++lines;
    }
    if (known_row_line_ <= record.line) {
      footer_.add(record.line, lines);
      footer_start_ = record.fields[0];
      return true;
    }
  }
  totals_are_rows_ = totals_are_rows_ || is_total(record.fields[0]);
  return false;
}

void RowReader::fit_to_width(Record& row) {
  const std::size_t width = heading_.names.size();
  if (row.extent() > width) {
    constexpr std::string_view advice =
        "put quotes around a field that contains the delimiter, name every column, or pass --delimiter";
    throw Error(cat({place(context_.source, row.line), ": ", counted(row.extent(), "field"),
                     ", but the table has ", counted(width, "column"), "; ", advice}));
  }
  if (row.fields.size() < width) short_rows_.add(row.line);
  row.fields.resize(width);
}

}  // namespace rt::table::internal
