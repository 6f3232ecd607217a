#include "averaging.hpp"

#include "messages.hpp"

#include <algorithm>

namespace rt::learn {
namespace internal {

std::vector<const FoldResult*> in_name_order(std::span<const FoldResult> results) {
  if (results.empty()) throw Error("there are no trained folds to put together");
  std::vector<const FoldResult*> ordered;
  for (const FoldResult& result : results) ordered.push_back(&result);
  std::sort(ordered.begin(), ordered.end(), [](const FoldResult* left, const FoldResult* right) {
    return goes_before(left->fold.name, right->fold.name);
  });
  return ordered;
}

void Average::add(const Predictions& predictions) {
  if (count_++ == 0) {
    sum_ = predictions;
    return;
  }
  if (predictions.outputs != sum_.outputs || predictions.values.size() != sum_.values.size()) {
    throw Error("the folds predicted different test rows; give every fold the same test data");
  }
  for (std::size_t i = 0; i < sum_.values.size(); ++i) sum_.values[i] += predictions.values[i];
}

Predictions Average::finish() && {
  for (double& value : sum_.values) value /= static_cast<double>(count_);
  return std::move(sum_);
}

}  // namespace internal

Predictions out_of_fold(DatasetView data, std::span<const FoldResult> results) {
  const std::size_t outputs = data.outputs();
  Predictions mean{outputs, std::vector<double>(data.rows() * outputs)};
  std::vector<std::uint32_t> counts(data.rows());
  for (const FoldResult* result : internal::in_name_order(results)) {
    const std::vector<std::uint32_t>& rows = result->fold.held_out;
    const std::vector<double>& values = result->predictions.values;
    if (values.size() != rows.size() * outputs ||
        std::any_of(rows.begin(), rows.end(), [&](std::uint32_t row) { return row >= data.rows(); })) {
      throw Error(cat({"fold ", result->fold.name, " was trained on another dataset"}));
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      ++counts[rows[i]];
      for (std::size_t k = 0; k < outputs; ++k) mean.values[rows[i] * outputs + k] += values[i * outputs + k];
    }
  }
  if (const std::size_t uncovered = std::count(counts.begin(), counts.end(), 0)) {
    throw Error(cat({"no fold held out ", counted(uncovered, "row"), "; pass the results of all folds"}));
  }
  for (std::size_t i = 0; i < mean.values.size(); ++i) mean.values[i] /= counts[i / outputs];
  return mean;
}

Predictions bagged_test_predictions(std::span<const FoldResult> results) {
  internal::Average average;
  for (const FoldResult* result : internal::in_name_order(results)) average.add(result->test_predictions);
  return std::move(average).finish();
}

}  // namespace rt::learn
