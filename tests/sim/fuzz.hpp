/// Seeded mutation fuzzing of all that decodes a ring's or a link's bytes.
#pragma once

#include <cstdint>

namespace rt::sim {

struct FuzzCounts {
  uint64_t ring_messages = 0;
  uint64_t frames = 0;
  uint64_t control_messages = 0;
};

/// Runs the seed's cluster, and slips damaged copies of its own messages in among the real ones. Nothing is
/// promised of the jobs then, but no core may crash, throw, or touch memory that is not its own.
void fuzz(uint64_t seed, FuzzCounts& counts, bool prints = false);

}  // namespace rt::sim
