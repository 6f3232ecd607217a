#pragma once

#include "learners/xgboost/xgboost_library.hpp"

namespace rt::learn::learners {

struct Binning {
  /// As for `XgBoostLibrary::make_matrix`.
  std::span<const char*> types;
  std::string max_bin{};
  int threads = 1;
};

/// XGBoost's QuantileDMatrix, which keeps only each cell's bin. It takes the bins of `reference`, if there is
/// one.
XgBoostLibrary::Handle make_binned_matrix(std::span<const float> values, const Binning& binning,
                                          void* reference);

}  // namespace rt::learn::learners
