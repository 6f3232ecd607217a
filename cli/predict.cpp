#include <fmt/core.h>

#include <memory>
#include <rt/learn/learn.hpp>
#include <utility>

#include "base/limits.hpp"
#include "commands.hpp"
#include "machine/machine.hpp"
#include "support/csv_flags.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

struct PredictOptions {
  std::string folder;
  std::string file;
  bool probabilities = false;
  table::CsvOptions csv;
};

void tell(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) print_to_stderr("note: " + notice + "\n");
}

void print_predictions(const learn::Schema& schema, const learn::Predictions& predictions,
                       bool with_probabilities) {
  std::string text = table::quote_csv(schema.label);
  for (size_t i = 0; with_probabilities && i < schema.classes.size(); ++i)
    text += "," + table::quote_csv("p_" + schema.classes[i]);
  text += '\n';
  for (size_t row = 0; row < predictions.rows(); ++row) {
    text += table::quote_csv(learn::label_text(schema, predictions.row(row)));
    for (size_t i = 0; with_probabilities && i < schema.classes.size(); ++i)
      text += fmt::format(",{}", predictions.row(row)[i]);
    text += '\n';
    if (text.size() > 64 * limits::kib) print(std::exchange(text, {}));
  }
  print(text);
}

/// It runs in this process: starting a cluster would gain nothing for one pass over one file.
int predict(const PredictOptions& options) {
  const learn::BaggedModel model = learn::load_model(options.folder);
  if (options.probabilities && model.schema.classes.empty()) {
    throw Failure("--probabilities needs a model of classes, and this one predicts a number");
  }
  const table::Table table = table::read_csv(options.file, learn::csv_options_for(model.schema, options.csv));
  tell(table.notices);
  const learn::Dataset data = learn::apply_schema(model.schema, table.view(), learn::Labels::ignored);
  tell(data.notices);
  const auto threads = static_cast<int>(std::max<Amount>(1, machine::detect().cpus / one_unit));
  print_predictions(model.schema, learn::predict(learn::LightGbm{}, model, data.view(), threads),
                    options.probabilities);
  return 0;
}

}  // namespace

void add_predict(Command rt) {
  const auto options = std::make_shared<PredictOptions>();
  Command command = rt.subcommand("predict", "Print a model's prediction for each row of a table, as CSV",
                                  "rt predict model new.csv > predictions.csv");
  command
      .argument("DIR", "What `rt train` saved",
                [options](const std::string& path) { options->folder = path; })
      .argument("FILE", "The table, as CSV", [options](const std::string& path) { options->file = path; })
      .flag("--probabilities", "Add a column for each class", options->probabilities);
  add_csv_flags(command, options->csv);
  command.run([options] { return predict(*options); });
}

}  // namespace rt::cli
