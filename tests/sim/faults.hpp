#pragma once

#include "base/time.hpp"

namespace rt::sim {

struct World;

/// No fault lasts longer than this.
inline constexpr Duration longest_fault = 8s;

/// Spreads the scenario's faults over its span, from now on.
void schedule_faults(World& world);

}  // namespace rt::sim
