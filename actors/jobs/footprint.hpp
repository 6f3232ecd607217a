#pragma once

#include <cstddef>

namespace rt::jobs {

/// What the processes of this node's cluster have used, leaving out the calling driver.
struct Footprint {
  size_t processes = 0;
  double cpu_seconds = 0;
  double pss_mib = 0;
};

Footprint measure_footprint();

}  // namespace rt::jobs
