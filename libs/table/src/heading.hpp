// Finds where a file's rows start, and what its columns are called.
#pragma once

#include "context.hpp"
#include "scanner.hpp"

#include <span>

namespace rt::table::internal {

/// All that stands above the rows.
struct Heading {
  /// The header's fields as written; none if the file has no header.
  std::vector<std::string> header;
  /// A distinct name for each column.
  std::vector<std::string> names;
  /// The index in the sample of the first row. It is the sample's size if there is none.
  std::size_t first_row = 0;
  /// Whether the header needed no guess.
  bool has_clear_header = false;
  bool numbers_in_first_column = false;
};

/// Judges a sample of at least one record.
Heading find_heading(std::span<const Record> sample, Context& context);

}  // namespace rt::table::internal
