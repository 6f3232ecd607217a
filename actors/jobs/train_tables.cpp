#include "train_tables.hpp"

#include <unistd.h>

#include <cstdio>
#include <rt/learn/describe.hpp>

namespace rt::jobs {
namespace {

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

/// `name` is the setting that has its parts' paths. Of a pipe, the command has made a copy.
table::Table read_table(const std::string& name, const table::CsvOptions& options, const Settings& settings) {
  std::vector<std::string> paths = settings.all(name);
  const std::vector<std::string> copies = settings.all(name + "-copy");
  const auto called = [](const std::string& path) { return path == "-" ? "standard input" : path; };
  const std::string source = called(paths.at(0));
  for (size_t i = 0; i < paths.size(); ++i) {
    if (copies.at(i).empty()) continue;
    if (::access(copies[i].c_str(), F_OK) != 0) {
      throw std::runtime_error(called(paths[i]) +
                               " is a pipe, which cannot reach a driver on another host or in a container\n"
                               "  save the table in a folder, and ship that with --working-dir");
    }
    paths[i] = copies[i];
  }
  table::Table table = paths.size() == 1 && !copies[0].empty() ? table::read_csv(paths[0], options, source)
                                                               : table::read_csv_parts(paths, options);
  tell(table.notices);
  return table;
}

}  // namespace

learn::Dataset read_training_data(const Settings& settings) {
  table::CsvOptions csv = csv_options(settings);
  csv.label = settings.text("label").value();
  const table::Table table = read_table("file", csv, settings);
  learn::DatasetOptions options{.label = settings.text("label").value(),
                                .drop = settings.all("drop"),
                                .weight = settings.text("weight").value_or(""),
                                .group = settings.text("group").value_or("")};
  if (const auto problem = settings.text("problem")) options.problem = learn::parse_problem(*problem);
  learn::Dataset data = learn::make_dataset(table.view(), options);
  tell(data.notices);
  std::fputs(learn::describe_columns(table.view(), data.uses).c_str(), stderr);
  std::fprintf(stderr, "%zu rows, %zu features, %s\n", data.view().rows(), data.view().features(),
               std::string(to_string(data.schema.problem)).c_str());
  return data;
}

std::optional<learn::Dataset> read_test_data(const Settings& settings, const learn::Schema& schema) {
  if (!settings.has("test")) return std::nullopt;
  const table::Table table =
      read_table("test", learn::csv_options_for(schema, csv_options(settings)), settings);
  learn::Dataset data = learn::apply_schema(schema, table.view(), learn::Labels::required);
  tell(data.notices);
  return data;
}

}  // namespace rt::jobs
