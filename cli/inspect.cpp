#include <fmt/core.h>

#include <cmath>
#include <memory>
#include <rt/learn/describe.hpp>

#include "commands.hpp"
#include "support/csv_flags.hpp"
#include "support/output.hpp"
#include "support/table.hpp"

namespace rt::cli {
namespace {

struct InspectOptions {
  std::vector<std::string> files;
  learn::DatasetOptions dataset;
  table::CsvOptions csv;
  bool json = false;
};

Json list_of(const std::vector<std::string>& texts) { return Json::Array(texts.begin(), texts.end()); }

/// JSON has no infinity.
Json number_of(std::optional<double> number) {
  return number && std::isfinite(*number) ? Json(*number) : Json();
}

Json json_of(const learn::ColumnSummary& column) {
  Json json = Json::object();
  json.set("name", column.name).set("type", to_string(column.type)).set("use", to_string(column.use));
  json.set("missing", column.missing).set("values", column.values);
  if (column.type != table::ColumnType::text)
    json.set("min", number_of(column.least))
        .set("mean", number_of(column.mean))
        .set("max", number_of(column.greatest));
  if (column.distinct > 0) json.set("distinct", column.distinct).set("commonest", list_of(column.commonest));
  return json;
}

int inspect(const InspectOptions& options) {
  const learn::DatasetOptions& wanted = options.dataset;
  const bool has_label = !wanted.label.empty();
  if (!has_label &&
      (wanted.problem || !wanted.drop.empty() || !wanted.weight.empty() || !wanted.group.empty()))
    throw UsageError("--problem, --drop, --weight and --group need --label COLUMN");
  table::CsvOptions csv = options.csv;
  csv.label = wanted.label;
  const table::Table table = table::read_csv_parts(options.files, csv);
  const table::TableView view = table.view();
  print_notices(table.notices);
  const learn::Dataset data = has_label ? learn::make_dataset(view, wanted) : learn::Dataset();
  print_notices(data.notices);

  if (!options.json) {
    const std::string problem = has_label ? fmt::format(", {}", to_string(data.schema.problem)) : "";
    print(learn::describe_columns(view, data.uses, view.columns()));
    print(fmt::format("{} row{}{}\n", view.rows(), view.rows() == 1 ? "" : "s", problem));
    return 0;
  }
  Json::Array columns;
  for (const learn::ColumnSummary& column : learn::summarize_columns(view, data.uses))
    columns.push_back(json_of(column));
  Json json = Json::object().set("rows", view.rows()).set("header", view.has_header());
  if (has_label)
    json.set("problem", to_string(data.schema.problem)).set("classes", list_of(data.schema.classes));
  print_json(json.set("columns", std::move(columns)));
  return 0;
}

}  // namespace

void add_inspect(Command rt) {
  const auto options = std::make_shared<InspectOptions>();
  Command command = rt.subcommand("inspect", "Print what each column of a table is taken for",
                                  "rt inspect train.csv\nrt inspect part-*.csv.gz --label income --json");
  command.arguments("FILE", "The table, as CSV; or its parts; or - for standard input", options->files)
      .option("--label", "COLUMN", "Also check this column as `rt train` would", options->dataset.label)
      .option("--problem", "KIND", "binary, multiclass or regression (default: from the label)",
              [options](const std::string& text) {
                options->dataset.problem = as_flag([&] { return learn::parse_problem(text); });
              })
      .repeated("--drop", "COLUMN", "A column to leave out", options->dataset.drop)
      .option("--weight", "COLUMN", "A column of row weights", options->dataset.weight)
      .option("--group", "COLUMN", "A column whose equal values stay in one fold", options->dataset.group)
      .flag("--json", "Print JSON", options->json);
  add_csv_flags(command, options->csv);
  command.run([options] { return inspect(*options); });
}

}  // namespace rt::cli
