// A forest grows on bins: finding a split is then a count, where it would otherwise be a sort.
#pragma once

#include "learners/common/rows.hpp"
#include "learners/trees/tree.hpp"

namespace rt::learn::learners {

/// A split in terms of bins.
struct Cut {
  std::uint32_t feature = 0;
  /// 0 parts the missing values from all others.
  std::uint16_t last_left = 0;
  /// Never with a `last_left` of 0.
  bool missing_goes_right = false;

  bool goes_right(std::uint16_t bin) const {
    // Taking 1 off turns the missing bin into the highest.
    const int shift = static_cast<int>(missing_goes_right);
    return static_cast<std::uint16_t>(bin - shift) > last_left - shift;
  }
};

/// A feature with few enough values has a bin for each. Categories count as their indices.
struct BinnedFeature {
  static constexpr std::uint16_t missing = 0;
  static constexpr std::size_t max_bins = 1024;

  /// A value for each bin from 1 on, and the thresholds between those bins.
  std::vector<float> centres;
  std::vector<float> edges;
  /// One for each training row.
  std::vector<std::uint16_t> bins;

  float centre(std::uint16_t bin) const { return centres[bin - 1]; }

  /// The last bin that lies under `value`, held from `low` to under `high`.
  std::uint16_t last_under(double value, std::uint16_t low, std::uint16_t high) const;
};

struct BinnedData {
  BinnedData(DatasetView data, Rows rows, int threads);

  Condition condition_of(const Cut& cut) const;

  std::vector<BinnedFeature> features;
  /// 0 for a regression.
  std::size_t classes = 0;
  std::vector<double> prior;
  /// Each row's class, or its label less their mean.
  std::vector<float> targets;
  /// Empty if all are 1.
  std::vector<float> weights;
};

}  // namespace rt::learn::learners
