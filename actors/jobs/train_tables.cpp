#include "train_tables.hpp"

#include <unistd.h>

#include <cstdio>

namespace rt::jobs {
namespace {

void tell(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) std::fprintf(stderr, "note: %s\n", notice.c_str());
}

table::CsvOptions csv_options(const Settings& settings) {
  table::CsvOptions options{.text = settings.all("text"), .missing = settings.all("missing")};
  if (const auto delimiter = settings.text("delimiter")) options.delimiter = delimiter->at(0);
  if (const auto decimal = settings.text("decimal")) options.decimal = decimal->at(0);
  if (const auto header = settings.text("header")) options.header = *header == "yes";
  return options;
}

/// `name` is the setting that has its path. Of a pipe, the command has made a copy.
table::Table read_table(const std::string& name, const table::CsvOptions& options, const Settings& settings) {
  const std::string path = settings.text(name).value();
  const std::optional<std::string> copy = settings.text(name + "-copy");
  if (copy && ::access(copy->c_str(), F_OK) != 0) {
    throw std::runtime_error(path +
                             " is a pipe, which cannot reach a driver on another host or in a container\n"
                             "  save the table in a folder, and ship that with --working-dir");
  }
  table::Table table = table::read_csv(copy.value_or(path), options, path);
  tell(table.notices);
  return table;
}

}  // namespace

learn::Dataset read_training_data(const Settings& settings) {
  const table::Table table = read_table("file", csv_options(settings), settings);
  learn::DatasetOptions options{.label = settings.text("label").value(),
                                .drop = settings.all("drop"),
                                .weight = settings.text("weight").value_or(""),
                                .group = settings.text("group").value_or("")};
  if (const auto problem = settings.text("problem")) options.problem = learn::parse_problem(*problem);
  learn::Dataset data = learn::make_dataset(table.view(), options);
  tell(data.notices);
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
