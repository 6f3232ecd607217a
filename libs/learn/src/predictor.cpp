#include <rt/learn/predictor.hpp>

#include <sched.h>

#include <utility>

namespace rt::learn {
namespace {

int threads_or_all(int threads) {
  if (threads > 0) return threads;
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

Predictor::Predictor(const std::string& folder, const PredictorOptions& options)
    : threads_(threads_or_all(options.threads)), model_(load_ensemble(folder, options.model, threads_)) {}

Predictor::Predictor(Ensemble model, int threads)
    : threads_(threads_or_all(threads)), model_(std::move(model)) {}

Answers Predictor::predict_file(const std::string& path, const table::CsvOptions& options) const {
  return predict_files(std::span(&path, 1), options);
}

Answers Predictor::predict_files(std::span<const std::string> paths, const table::CsvOptions& options) const {
  const table::Table table = table::read_csv_parts(paths, csv_options_for(model_.schema, options));
  Answers answers = predict(table.view());
  answers.notices.insert(answers.notices.begin(), table.notices.begin(), table.notices.end());
  return answers;
}

Answers Predictor::predict(table::TableView table) const {
  const Schema& schema = model_.schema;
  const Dataset data = apply_schema(schema, table, Labels::ignored);
  Answers answers{.predictions = learn::predict(model_.bags, data.view(), threads_), .notices = data.notices};
  answers.labels.reserve(answers.predictions.rows());
  for (std::size_t index = 0; index < answers.predictions.rows(); ++index) {
    const std::span<const double> row = answers.predictions.row(index);
    answers.labels.push_back(schema.classes.empty() ? label_text(schema, row)
                                                    : schema.classes[chosen_class(row, model_.threshold)]);
  }
  return answers;
}

}  // namespace rt::learn
