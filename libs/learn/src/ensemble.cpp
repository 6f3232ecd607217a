#include "averaging.hpp"
#include "learners/common/parallel.hpp"
#include "manifest.hpp"
#include "messages.hpp"

#include <rt/learn/ensemble.hpp>

#include <algorithm>
#include <numeric>

namespace rt::learn {
namespace {

void check_learner(const Bag& bag) {
  const std::vector<std::string> names = model_names();
  if (bag.learner == Baseline().name() || std::ranges::find(names, bag.learner) != names.end()) return;
  throw Error(cat({"the model was trained by ", in_quotes(bag.learner),
                   ", which is not built in; predict with that learner, or with a newer rt"}));
}

/// Each thread takes whole folds. A fold gets several only if there are too few folds to go round.
Predictions predict_bag(const Bag& bag, DatasetView data, int threads) {
  check_learner(bag);
  const Baseline baseline;
  const BuiltIn built_in{bag.learner};
  const LearnerRef learner = bag.learner == baseline.name() ? LearnerRef(baseline) : LearnerRef(built_in);

  std::vector<std::uint32_t> rows(data.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const int threads_a_fold = std::max(1, threads / static_cast<int>(bag.folds.size()));
  std::vector<Predictions> folds(bag.folds.size());
  internal::in_parallel(folds.size(), threads, [&](std::size_t fold) {
    folds[fold] = predict_rows(learner, {bag.folds[fold].bytes, data, rows, threads_a_fold});
  });
  internal::Average average;
  for (const Predictions& fold : folds) average.add(fold);
  return std::move(average).finish();
}

}  // namespace

bool is_used(std::span<const Bag> bags, const Bag& bag) {
  const auto needs_inputs = [](const Bag& other) { return other.is_stacked && other.weight > 0; };
  return bag.weight > 0 || (bag.feeds_stack && std::ranges::any_of(bags, needs_inputs));
}

std::vector<std::byte> stack_features(DatasetView data, std::span<const Predictions* const> inputs) {
  const std::size_t skipped = data.problem() == Problem::binary ? 1 : 0;
  const std::size_t columns = inputs.size() * (data.outputs() - skipped);
  for (const Predictions* input : inputs) {
    if (input->outputs != data.outputs() || input->rows() != data.rows())
      throw Error("a stack's inputs must be predictions for the rows of its data");
  }
  std::vector<float> values;
  values.reserve(data.rows() * columns);
  for (std::size_t row = 0; row < data.rows(); ++row) {
    for (const Predictions* input : inputs) {
      for (const double value : input->row(row).subspan(skipped)) values.push_back(static_cast<float>(value));
    }
  }
  return append_columns(data, values, columns);
}

Predictions predict(std::span<const Bag> bags, DatasetView data, int threads) {
  if (!internal::is_whole(bags)) throw Error("cannot predict with a model that has no folds or no weight");
  std::vector<Predictions> predictions(bags.size());
  std::vector<const Predictions*> parts;
  std::vector<const Predictions*> inputs;
  std::vector<double> weights;
  for (std::size_t i = 0; i < bags.size(); ++i) {
    if (!bags[i].is_stacked && is_used(bags, bags[i])) predictions[i] = predict_bag(bags[i], data, threads);
    if (bags[i].feeds_stack) inputs.push_back(&predictions[i]);
    parts.push_back(&predictions[i]);
    weights.push_back(bags[i].weight);
  }
  std::vector<std::byte> stacked;
  for (std::size_t i = 0; i < bags.size(); ++i) {
    if (!bags[i].is_stacked || bags[i].weight == 0) continue;
    if (stacked.empty()) stacked = stack_features(data, inputs);
    predictions[i] = predict_bag(bags[i], DatasetView(stacked), threads);
  }
  return blend(parts, weights);
}

}  // namespace rt::learn
