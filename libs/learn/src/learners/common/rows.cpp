#include "learners/common/rows.hpp"

#include <algorithm>
#include <cmath>

namespace rt::learn::learners {

std::vector<float> gather_features(DatasetView data, Rows rows) {
  std::vector<float> values;
  values.reserve(rows.size() * data.features());
  for (std::uint32_t row : rows) values.insert(values.end(), data.row(row).begin(), data.row(row).end());
  return values;
}

std::vector<float> sorted_values(DatasetView data, Rows rows, std::size_t feature) {
  std::vector<float> values;
  values.reserve(rows.size());
  for (std::uint32_t row : rows) {
    if (const float value = data.row(row)[feature]; !std::isnan(value)) values.push_back(value);
  }
  std::sort(values.begin(), values.end());
  return values;
}

Moments::Moments(std::span<const float> values) {
  if (values.empty()) return;
  const auto count = static_cast<double>(values.size());
  for (float value : values) mean += value;
  mean /= count;
  for (float value : values) deviation += (value - mean) * (value - mean);
  deviation = std::sqrt(deviation / count);
}

std::vector<float> relative_weights(DatasetView data, Rows rows) {
  const std::vector<double> given = gather<double>(data.weights(), rows);
  double mean = 0;
  for (double weight : given) mean += weight / static_cast<double>(given.size());
  std::vector<float> weights(given.size());
  for (std::size_t i = 0; i < given.size(); ++i) weights[i] = static_cast<float>(given[i] / mean);
  return weights;
}

std::vector<double> prior(DatasetView data, Rows rows) {
  const std::vector<float> weights = relative_weights(data, rows);
  std::vector<double> sums(data.outputs());
  double total = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    const double label = data.labels()[rows[i]];
    if (data.problem() == Problem::regression) {
      sums[0] += weight * label;
    } else {
      sums[static_cast<std::size_t>(label)] += weight;
    }
    total += weight;
  }
  for (double& sum : sums) sum /= total;
  return sums;
}

std::size_t raw_outputs(DatasetView data) { return data.problem() == Problem::binary ? 1 : data.outputs(); }

void check_request(const FitRequest& request) {
  const DatasetView data = request.data;
  if (data.labels().empty() || data.features() == 0 || request.train_rows.empty()) {
    throw Error("cannot train without labels, features or training rows; make the data with make_dataset");
  }
  const auto outside = [&](std::uint32_t row) { return row >= data.rows(); };
  if (std::ranges::any_of(request.train_rows, outside) ||
      std::ranges::any_of(request.validation_rows, outside)) {
    throw Error("a training or validation row lies outside the dataset; make the folds from this dataset");
  }
}

}  // namespace rt::learn::learners
