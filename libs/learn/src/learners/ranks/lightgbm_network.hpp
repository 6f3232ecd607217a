#pragma once

#include <rt/learn/booster.hpp>

namespace rt::learn::learners {

/// From now on, LightGBM reaches the other ranks through `exchange` when this thread calls it.
void join_lightgbm_network(const Exchange& exchange, int rank, int ranks);

}  // namespace rt::learn::learners
