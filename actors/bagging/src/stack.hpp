/// A stacked model learns from out-of-fold predictions, which carry a trace of the labels of the rows that it
/// is validated on. So its own score cannot say whether it helps. A smaller trial, with rows that no model of
/// either level sees, does.
#pragma once

#include "verdict.hpp"

namespace rt::bagging {

/// Runs the trial, and trains `levels.top` if stacking wins it.
void stack_if_it_helps(Levels& levels, const TrainOptions& options, Deadline deadline);

}  // namespace rt::bagging
