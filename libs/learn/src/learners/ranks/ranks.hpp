#pragma once

#include "learners/common/rows.hpp"

#include <rt/learn/booster.hpp>

namespace rt::learn::learners {

std::unique_ptr<Booster> start_xgboost_rank(const BoosterRequest& request);
std::unique_ptr<Booster> start_lightgbm_rank(const BoosterRequest& request);

/// What the labels of all ranks' training rows have in common.
struct LabelSums {
  LabelSums(const LocalRows& training, Booster& booster);

  double rows = 0;
  double mean_weight = 0;
  double mean_label = 0;
};

/// The same rows on every rank, however they are dealt: all, or one from each of 200,000 equal stretches.
/// Every rank finds its bins from these. Left to themselves, XGBoost's ranks find bins that depend on the
/// dealing, and LightGBM's bin each feature by one rank's rows, which loses the categories that this rank
/// lacks.
std::vector<float> sample_all_rows(const LocalRows& training, const LabelSums& sums, Booster& booster);

/// Scaled so that their unit does not matter. Empty if the rows have none.
std::vector<float> relative_weights(const LocalRows& training, const LabelSums& sums);

}  // namespace rt::learn::learners
