// Settles what can be known about each column before its cells are read: from the options, from an earlier
// table's reading, and from a sample of the rows.
#pragma once

#include "heading.hpp"

namespace rt::table::internal {

/// An entry for each of the heading's columns.
std::vector<ColumnReading> plan_columns(const Heading& heading, std::span<const Record> rows, char delimiter,
                                        Context& context);

}  // namespace rt::table::internal
