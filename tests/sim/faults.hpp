#pragma once

#include "base/time.hpp"

namespace rt::sim {

struct Scenario;
struct World;

/// No fault lasts longer than this.
inline constexpr Duration longest_fault = 8s;

/// Faults strike for this long, which gives some the chance to hit the recovery from others.
Duration fault_window(const Scenario& scenario);
/// From now on.
void schedule_faults(World& world);

}  // namespace rt::sim
