/// A job's log as lines for a page, which wants the end first, and searches.
#pragma once

#include "base/json.hpp"

namespace rt::raylet {

struct LineQuery {
  /// Where a record starts, unless `is_backwards`.
  uint64_t offset = 0;
  /// Reads what comes just before `offset`, or before the end if that is past it.
  bool is_backwards = false;
  /// Keeps the lines that have it, in either case. A search reads much further than a plain page.
  std::string search;
};

/// `lines`, the `offset` and `next_offset` that they lie between, and the log's `size`. It blocks.
Json read_lines(const std::string& path, const LineQuery& query);

}  // namespace rt::raylet
