#pragma once

#include "verdict.hpp"

namespace rt::bagging {

/// Shuffles each column among rows that the ensemble did not train on: the test rows, or else those that the
/// first folds held out. The used finalists must have their folds.
std::vector<Importance> measure_importance(const Verdict& verdict, const learn::Ensemble& model,
                                           const Levels& levels, const TrainOptions& options,
                                           Deadline deadline);

}  // namespace rt::bagging
