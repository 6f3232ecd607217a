// What a rank needs to know of the other ranks' rows.
#include "learners/ranks/ranks.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace rt::learn::learners {
namespace {

/// Nothing if another rank has it.
std::span<const float> row_at(std::size_t place, const LocalRows& rows, std::size_t features) {
  const auto after = rows.places.upper_bound(place);
  if (after == rows.places.begin()) return {};
  const auto& [start, local] = *std::prev(after);
  if (place - start >= local.second) return {};
  return std::span(rows.values).subspan((local.first + place - start) * features, features);
}

}  // namespace

LabelSums::LabelSums(const LocalRows& training, Booster& booster) {
  std::array<double, 3> sums{static_cast<double>(training.rows())};
  for (std::size_t row = 0; row < training.rows(); ++row) {
    const double weight = training.weights.empty() ? 1 : training.weights[row];
    sums[1] += weight;
    sums[2] += weight * training.labels[row];
  }
  booster.sum(sums);
  rows = sums[0];
  mean_weight = sums[1] / sums[0];
  mean_label = sums[2] / sums[1];
}

std::vector<float> relative_weights(const LocalRows& training, const LabelSums& sums) {
  std::vector<float> weights = training.weights;
  for (float& weight : weights) weight = static_cast<float>(weight / sums.mean_weight);
  return weights;
}

std::vector<float> sample_all_rows(const LocalRows& training, const LabelSums& sums, Booster& booster) {
  constexpr std::size_t most_rows = 200'000, most_cells = 32'000'000, cells_at_once = 1'000'000;
  const std::size_t features = training.values.size() / training.rows();
  const auto rows = static_cast<std::size_t>(sums.rows);
  const std::size_t count = std::min({rows, most_rows, most_cells / features});
  std::mt19937_64 random;
  std::vector<float> sample;
  sample.reserve((count + 1) * features);
  // Each rank fills in its own rows among zeros, and the sum has them all.
  std::vector<double> cells;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t first = index * rows / count, end = (index + 1) * rows / count;
    const std::span<const float> row = row_at(first + random() % (end - first), training, features);
    cells.insert(cells.end(), row.begin(), row.end());
    cells.resize(cells.size() + features - row.size());
    if (cells.size() < cells_at_once && index + 1 < count) continue;
    booster.sum(cells);
    sample.insert(sample.end(), cells.begin(), cells.end());
    cells.clear();
  }
  return sample;
}

}  // namespace rt::learn::learners
