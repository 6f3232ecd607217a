/// The settings with which `rt train` and `rt boost` name a table and say how to read it.
#pragma once

#include <rt/table/csv.hpp>

#include "settings.hpp"

namespace rt::jobs {

table::CsvOptions csv_options(const Settings& settings);

/// The paths in the setting `name`. That of a pipe is replaced by the copy that the command has made.
std::vector<std::string> table_paths(const Settings& settings, const std::string& name);

/// Prints them on standard error.
void tell(const std::vector<std::string>& notices);

}  // namespace rt::jobs
