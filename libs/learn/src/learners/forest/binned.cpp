#include "learners/forest/binned.hpp"

#include "learners/common/parallel.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

namespace rt::learn::learners {
namespace {

/// Each bin takes its share of the rows that are left, so a value that many rows have costs only one.
void place_bins(std::span<const float> sorted, BinnedFeature& feature) {
  std::size_t values_left = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) values_left += i == 0 || sorted[i] != sorted[i - 1] ? 1 : 0;
  for (std::size_t start = 0, end = 0; start < sorted.size(); start = end) {
    const std::size_t bins_left = BinnedFeature::max_bins - 1 - feature.centres.size();
    const std::size_t share = values_left <= bins_left ? 1 : (sorted.size() - start) / bins_left;
    for (; end < start + share; --values_left) {
      end = std::upper_bound(sorted.begin() + end, sorted.end(), sorted[end]) - sorted.begin();
    }
    feature.centres.push_back(sorted[(start + end) / 2]);
    if (end == sorted.size()) break;
    // Between neighbouring floats the middle may round up, which would put both in one bin.
    const float middle = std::midpoint(sorted[end - 1], sorted[end]);
    feature.edges.push_back(middle < sorted[end] ? middle : sorted[end - 1]);
  }
}

BinnedFeature bin_feature(DatasetView data, Rows rows, std::size_t index) {
  BinnedFeature feature;
  place_bins(sorted_values(data, rows, index), feature);
  feature.bins.reserve(rows.size());
  for (std::uint32_t row : rows) {
    const float value = data.row(row)[index];
    feature.bins.push_back(std::isnan(value) ? BinnedFeature::missing
                                             : 1 + count_under(feature.edges, value));
  }
  return feature;
}

}  // namespace

std::uint16_t BinnedFeature::last_under(double value, std::uint16_t low, std::uint16_t high) const {
  return low + count_under(std::span(centres).subspan(low, high - low - 1), static_cast<float>(value));
}

BinnedData::BinnedData(DatasetView data, Rows rows, int threads)
    : features(data.features()),
      classes(data.problem() == Problem::regression ? 0 : data.outputs()),
      prior(learners::prior(data, rows)),
      weights(relative_weights(data, rows)) {
  internal::in_parallel(features.size(), threads,
                        [&](std::size_t index) { features[index] = bin_feature(data, rows, index); });
  targets.reserve(rows.size());
  for (std::uint32_t row : rows) {
    targets.push_back(static_cast<float>(data.labels()[row] - (classes == 0 ? prior[0] : 0)));
  }
}

Condition BinnedData::condition_of(const Cut& cut) const {
  return {.feature = cut.feature,
          .missing_goes_right = cut.missing_goes_right,
          .threshold = cut.last_left == 0 ? -FLT_MAX : features[cut.feature].edges[cut.last_left - 1]};
}

}  // namespace rt::learn::learners
