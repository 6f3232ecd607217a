/// How `rt train` and `rt boost` hand their tables to their jobs, as settings of the form NAME=VALUE.
#pragma once

#include <optional>
#include <rt/table/csv.hpp>

#include "service/scratch.hpp"

namespace rt::cli {

/// A setting's name, and the paths of that table's parts.
using NamedTables = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// A pipe cannot reach the job, so it gets a copy. Returns the exit status if that was interrupted, or else
/// 0.
int add_table_settings(const NamedTables& tables, std::optional<service::ScratchFolder>& copies,
                       std::vector<std::string>& settings);

void add_csv_settings(const table::CsvOptions& csv, std::vector<std::string>& settings);

}  // namespace rt::cli
