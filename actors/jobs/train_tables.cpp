#include "train_tables.hpp"

#include <cstdio>
#include <rt/learn/describe.hpp>

#include "table_settings.hpp"

namespace rt::jobs {
namespace {

/// `name` is the setting that has its parts' paths.
table::Table read_table(const std::string& name, const table::CsvOptions& options, const Settings& settings) {
  const std::vector<std::string> paths = table_paths(settings, name);
  const std::string given = settings.all(name).at(0);
  table::Table table = paths.size() == 1 && paths[0] != given ? table::read_csv(paths[0], options, given)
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
