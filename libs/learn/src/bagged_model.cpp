#include "averaging.hpp"
#include "messages.hpp"

#include <rt/learn/bagged_model.hpp>

namespace rt::learn {

BaggedModel make_bagged_model(const LearnerRef& learner, const Schema& schema,
                              std::span<const FoldResult> results) {
  BaggedModel model{.learner = learner.name(), .schema = schema};
  for (const FoldResult* result : internal::in_name_order(results)) {
    model.folds.push_back({result->fold.name, result->model});
  }
  return model;
}

Predictions predict(const LearnerRef& learner, const BaggedModel& model, DatasetView data, int threads) {
  if (learner.name() != model.learner) {
    throw Error(cat({"the model was trained by ", model.learner, ", so ", learner.name(),
                     " cannot read it; predict with the learner that trained it"}));
  }
  if (data.features() != model.schema.features.size() || data.problem() != model.schema.problem) {
    throw Error("the data has another schema than the model; make it with apply_schema");
  }
  if (model.folds.empty()) throw Error("the model has no folds");
  internal::Average average;
  for (const FoldModel& fold : model.folds) average.add(predict_fold(learner, fold.bytes, data, threads));
  return std::move(average).finish();
}

}  // namespace rt::learn
