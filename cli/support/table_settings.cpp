#include "support/table_settings.hpp"

#include <fmt/core.h>

#include <map>

#include "support/spool.hpp"

namespace rt::cli {

int add_table_settings(const NamedTables& tables, std::optional<service::ScratchFolder>& copies,
                       std::vector<std::string>& settings) {
  // A pipe that is named twice can still be read only once.
  std::map<std::string, std::string> copy_of;
  for (const auto& [name, paths] : tables) {
    for (const std::string& path : paths) {
      if (!copy_of.contains(path) && needs_spooling(path)) {
        const Interrupt interrupt;
        if (!copies) copies.emplace();
        const std::string copy = fmt::format("{}/pipe-{}", copies->path(), copy_of.size() + 1);
        spool(path, copy_of[path] = copy, table::max_file_bytes, interrupt);
        if (interrupt.happened()) return interrupt.exit_status();
      }
      settings.push_back(fmt::format("{}={}", name, path));
      settings.push_back(fmt::format("{}-copy={}", name, copy_of.contains(path) ? copy_of[path] : ""));
    }
  }
  return 0;
}

void add_csv_settings(const table::CsvOptions& csv, std::vector<std::string>& settings) {
  for (const std::string& column : csv.text) settings.push_back("text=" + column);
  for (const std::string& word : csv.missing) settings.push_back("missing=" + word);
  if (csv.delimiter) settings.push_back(fmt::format("delimiter={}", *csv.delimiter));
  if (csv.decimal) settings.push_back(fmt::format("decimal={}", *csv.decimal));
  if (csv.date_order) settings.push_back(fmt::format("date-order={}", to_string(*csv.date_order)));
  if (csv.header) settings.emplace_back(*csv.header ? "header=yes" : "header=no");
}

}  // namespace rt::cli
