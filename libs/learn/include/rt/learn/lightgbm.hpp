#pragma once

#include <rt/learn/learner.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace rt::learn {

/// Gradient-boosted trees with AutoGluon's defaults. On CPUs the model is the same for any thread count.
///
/// The first `fit` loads `$RT_LIGHTGBM_LIBRARY` if that is set, and otherwise lib_lightgbm.so from the
/// running program's folder or from ../lib/rt beside it. LightGBM keeps one thread count for a process, so
/// fits that overlap in time must ask for the same. `predict` needs no library, and also reads LightGBM's own
/// text format.
struct LightGbm {
  double learning_rate = 0.05;
  /// Training stops sooner once the validation rows have not improved for long enough.
  int max_rounds = 10'000;
  int leaves = 31;
  /// More of LightGBM's parameters, by their main names. They win over the fields above.
  std::map<std::string, std::string> parameters{};

  std::string name() const { return "LightGBM"; }
  std::vector<std::byte> fit(const FitRequest& request) const;
  std::vector<double> predict(const PredictRequest& request) const;
};

}  // namespace rt::learn
