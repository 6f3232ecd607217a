// Useful work of a known length, and the search for the shortest task that is worth running.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A count of steps and not a wait on the clock, so that time spent off the CPU is not taken for work.
[[gnu::noinline]] inline uint64_t spin(uint64_t steps, uint64_t state = 1) {
  for (uint64_t i = 0; i < steps; ++i) {
    state = state * 6364136223846793005U + 1;
    asm volatile("" : "+r"(state));
  }
  return state;
}

inline double steps_per_microsecond() {
  constexpr uint64_t steps = 2'000'000;
  double best = 1;
  for (int i = 0; i < 20; ++i) {
    const double start = now();
    spin(steps);
    best = std::min(best, now() - start);
  }
  return steps / (best * 1e6);
}

inline constexpr int stencil_width = 4;
inline constexpr int stencil_cores = 2;

/// The task length at which the cores are half busy with useful work. `run(steps, rows)` runs the graph.
template <class Run>
double shortest_useful_task_us(double steps_per_us, Run run) {
  double longer = 0;
  double longer_efficiency = 0;
  for (int halvings = 0; halvings < 30; ++halvings) {
    const double length = 256 / std::pow(2, halvings / 2.0);
    const int rows = static_cast<int>(std::min(20'000.0, 100'000 / length));
    // One stall of the machine must not end the search.
    double efficiency = 0;
    for (int tries = 0; tries < 3 && efficiency < 0.5; ++tries) {
      const double start = now();
      run(static_cast<uint64_t>(length * steps_per_us), rows);
      efficiency =
          std::max(efficiency, rows * stencil_width * length / ((now() - start) * 1e6 * stencil_cores));
    }
    if (efficiency < 0.5 && longer > 0)
      return length + (longer - length) * (0.5 - efficiency) / (longer_efficiency - efficiency);
    if (efficiency < 0.5) return NAN;
    longer = length;
    longer_efficiency = efficiency;
  }
  return longer;
}
