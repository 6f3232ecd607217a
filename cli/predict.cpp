#include <fmt/core.h>

#include <memory>
#include <rt/learn/predictor.hpp>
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
  std::vector<std::string> files;
  std::string model;
  bool probabilities = false;
  table::CsvOptions csv;
};

void print_answers(const learn::Schema& schema, const learn::Answers& answers, bool with_probabilities) {
  std::string text = table::quote_csv(schema.label);
  for (size_t i = 0; with_probabilities && i < schema.classes.size(); ++i)
    text += "," + table::quote_csv("p_" + schema.classes[i]);
  text += '\n';
  for (size_t row = 0; row < answers.labels.size(); ++row) {
    text += table::quote_csv(answers.labels[row]);
    for (size_t i = 0; with_probabilities && i < schema.classes.size(); ++i)
      text += fmt::format(",{}", answers.predictions.row(row)[i]);
    text += '\n';
    if (text.size() > 64 * limits::kib) print(std::exchange(text, {}));
  }
  print(text);
}

/// It runs in this process: starting a cluster would gain nothing for one pass over one file.
int predict(const PredictOptions& options) {
  const auto threads = static_cast<int>(std::max<Amount>(1, machine::detect().cpus / one_unit));
  const learn::Predictor predictor(options.folder, {.model = options.model, .threads = threads});
  const learn::Schema& schema = predictor.model().schema;
  if (options.probabilities && schema.classes.empty())
    throw Failure("--proba needs a model of classes, and this one predicts a number");
  const learn::Answers answers = predictor.predict_files(options.files, options.csv);
  print_notices(answers.notices);
  print_answers(schema, answers, options.probabilities);
  return 0;
}

}  // namespace

void add_predict(Command rt) {
  const auto options = std::make_shared<PredictOptions>();
  Command command = rt.subcommand("predict", "Print a model's prediction for each row of a table, as CSV",
                                  "rt predict model new.csv > predictions.csv");
  command
      .argument("DIR", "What `rt train` or `rt boost` saved: a folder, or s3://BUCKET/PATH",
                [options](const std::string& path) { options->folder = path; })
      .arguments("FILE", "The table, as CSV; or its parts; or - for standard input", options->files)
      .option("--model", "NAME", "One stored model of the leaderboard, in place of the ensemble",
              options->model)
      .flag("--proba,--probabilities", "Add a column for each class", options->probabilities);
  add_csv_flags(command, options->csv);
  command.run([options] { return predict(*options); });
}

}  // namespace rt::cli
