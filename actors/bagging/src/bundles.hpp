#pragma once

#include <rt/learn/portfolio.hpp>
#include <rt/rt.hpp>

namespace rt::bagging {

/// Completes `given` for a fold that is `share` of all the work. It gets that share of the CPUs, as far as
/// its learner can use them.
Resources bundle_for(Resources given, const learn::Estimate& estimate, double share,
                     const std::vector<Node>& nodes);

/// Whether `next` will have room once `last` is given back.
bool can_follow(const Resources& next, const Resources& last, const std::vector<Node>& nodes);

/// The memory to hold for a fold that ran out of it while `running` folds were training: so much that half as
/// many fit, up to a whole node.
int64_t memory_for_retry(const Resources& bundle, int running, const std::vector<Node>& nodes);

}  // namespace rt::bagging
