#pragma once

#include <rt/federated/settings.hpp>

namespace rt::federated {

/// What the server's optimiser remembers.
struct Moments {
  std::vector<float> first{};
  std::vector<float> second{};
  int64_t steps = 0;
};

/// `round` is from 1. `plateaus` is how often a plateau has lowered the rate.
double rate_at(const Optimizer& optimizer, const Schedule& schedule, int64_t round, int64_t plateaus);

void step(const Optimizer& optimizer, double rate, std::span<const int64_t> layers,
          std::span<const float> gradient, Moments& moments, std::span<float> weights);

}  // namespace rt::federated
