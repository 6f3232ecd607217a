#pragma once

#include <rt/table/csv.hpp>

#include "support/command.hpp"

namespace rt::cli {

/// The flags that settle what the reader of a table would otherwise work out.
void add_csv_flags(Command command, table::CsvOptions& options);

}  // namespace rt::cli
