#include <algorithm>
#include <chrono>

#include "crew.hpp"

namespace rt::bagging {

Result detail::fit(const learn::LearnerRef& learner, const learn::Dataset& data, const Options& options,
                   const Hire& hire) {
  const auto start = std::chrono::steady_clock::now();
  const learn::Metric metric = options.metric.value_or(learn::default_metric(data.schema.problem));
  learn::check_metric(metric, data.schema.problem);
  if (options.test != nullptr && options.test->schema != data.schema) {
    throw InvalidArgument("the test data has a schema of its own: make it with learn::apply_schema");
  }
  const std::vector<learn::FoldResult> folds = Crew(data, options, metric, hire).run();

  Result result{learn::make_bagged_model(learner, data.schema, folds), learn::out_of_fold(data.view(), folds),
                metric};
  result.score = learn::score(metric, data.view().labels(), result.out_of_fold);
  if (options.test != nullptr) {
    result.test_predictions = learn::bagged_test_predictions(folds);
    const std::span<const double> labels = options.test->view().labels();
    if (!labels.empty()) result.test_score = learn::score(metric, labels, result.test_predictions);
  }
  for (const learn::FoldResult& fold : folds) {
    for (const std::string& notice : fold.notices) {
      if (std::ranges::find(result.notices, notice) == result.notices.end()) result.notices.push_back(notice);
    }
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace rt::bagging
