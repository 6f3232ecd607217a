/// How many trials the cluster can run at once, with the nodes that an autoscaler could add.
#pragma once

#include <rt/tuning/tuning.hpp>

namespace rt::tuning {

/// `needs` is of each of a trial's bundles.
int capacity_for(const Resources& needs, const Options& options);

/// The same, but it throws `Unschedulable` in place of 0.
int checked_capacity_for(const Resources& needs, const Options& options);

}  // namespace rt::tuning
