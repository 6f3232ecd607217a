#pragma once

#include "context.hpp"
#include "heading.hpp"
#include "scanner.hpp"

namespace rt::table::internal {

/// Yields the records that are rows, and keeps account of those that are not.
class RowReader {
 public:
  /// `scanner` stands at the first row.
  RowReader(const Scanner& scanner, const Heading& heading, const Context& context)
      : scanner_(scanner), heading_(heading), context_(context) {}

  /// The next row, with one field for each column. False when only notes and blank lines remain.
  bool next(Record& row);

  /// Adds a notice for each kind of line that was filled up or left out.
  void report(Context& context) const;

 private:
  struct Tally {
    std::size_t count = 0;
    std::size_t first_line = 0;

    void add(std::size_t line, std::size_t lines = 1) {
      if (count == 0) first_line = line;
      count += lines;
    }
  };

  bool repeats_header(const Record& record) const;
  bool looks_like_note(const Record& record, bool after_blank) const;
  bool starts_footer(const Record& record);
  void fit_to_width(Record& row);

  Scanner scanner_;
  const Heading& heading_;
  const Context& context_;
  /// Looking ahead has found a row on this line, so no footer starts before it.
  std::size_t known_row_line_ = 0;
  bool totals_are_rows_ = false;
  Tally empty_rows_;
  Tally short_rows_;
  Tally remarks_;
  Tally footer_;
  std::string footer_start_;
};

}  // namespace rt::table::internal
