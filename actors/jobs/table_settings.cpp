#include "table_settings.hpp"

#include <unistd.h>

#include <cstdio>
#include <rt/learn/dataset.hpp>

namespace rt::jobs {

void tell(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) std::fputs(learn::notice_line(notice).c_str(), stderr);
}

table::CsvOptions csv_options(const Settings& settings) {
  table::CsvOptions options{.text = settings.all("text"), .missing = settings.all("missing")};
  if (const auto delimiter = settings.text("delimiter")) options.delimiter = delimiter->at(0);
  if (const auto decimal = settings.text("decimal")) options.decimal = decimal->at(0);
  if (const auto header = settings.text("header")) options.header = *header == "yes";
  if (const auto order = settings.text("date-order")) options.date_order = table::parse_date_order(*order);
  return options;
}

std::vector<std::string> table_paths(const Settings& settings, const std::string& name) {
  std::vector<std::string> paths = settings.all(name);
  const std::vector<std::string> copies = settings.all(name + "-copy");
  for (size_t i = 0; i < paths.size(); ++i) {
    if (copies.at(i).empty()) continue;
    if (::access(copies[i].c_str(), F_OK) != 0) {
      throw std::runtime_error((paths[i] == "-" ? "standard input" : paths[i]) +
                               " is a pipe, which cannot reach a driver on another host or in a container\n"
                               "  save the table in a folder, and ship that with --working-dir");
    }
    paths[i] = copies[i];
  }
  return paths;
}

}  // namespace rt::jobs
