// Floating-point sums depend on their order, so every average over folds is taken the same way.
#pragma once

#include <rt/learn/fit.hpp>

namespace rt::learn::internal {

/// The results in the order of their folds' names. Throws `Error` if there are none.
std::vector<const FoldResult*> in_name_order(std::span<const FoldResult> results);

/// The mean of predictions for the same rows.
class Average {
 public:
  void add(const Predictions& predictions);
  Predictions finish() &&;

 private:
  Predictions sum_;
  std::size_t count_ = 0;
};

}  // namespace rt::learn::internal
