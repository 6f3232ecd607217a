/// One seed, from the boot of its cluster to the last check.
#pragma once

#include <optional>

#include "world.hpp"

namespace rt::sim {

struct Verdict {
  std::optional<Violation> violation;
  /// Of all that the cores sent, and when.
  uint64_t hash = 0;
  uint64_t tasks = 0;
  uint64_t calls = 0;
  uint64_t values = 0;
  uint64_t errors = 0;
  uint64_t nodes_lost = 0;
  Duration simulated{};
};

/// Returns once every machine has a raylet.
void boot_cluster(World& world);
/// Waits for the jobs, stops the detached ones, and checks that nothing is left. Throws a Violation.
void finish(World& world);

Verdict run(World& world);
Verdict run_seed(uint64_t seed, bool prints = false);

}  // namespace rt::sim
