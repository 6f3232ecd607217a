#include "learners/common/rounds.hpp"
#include "learners/family.hpp"

#include <algorithm>
#include <cmath>

namespace rt::learn::learners {

Estimate estimate_booster(const Shape& shape, double megabytes, double cell_seconds, double learning_rate,
                          double max_rounds) {
  // Noisy labels are learnt in a few hundred rounds; exact ones, as regressions often have, take longer.
  const double to_best = (shape.data.problem() == Problem::binary ? 12 : 40) / learning_rate;
  const double rounds = std::min(max_rounds, to_best + Patience::of_booster(shape.rows).least);
  // Gradients and partitions cost as much as several features, and a tree has a cost of its own.
  const double round_cells = (shape.rows + 2000) * (shape.features + 10) * shape.outputs;
  const double bytes = megabytes * 1e6 + shape.rows * (8 * shape.features + 40 * shape.outputs + 40) +
                       rounds * shape.outputs * 8e3 + shape.features * 5e5;
  return {.memory_bytes = static_cast<std::uint64_t>(bytes),
          .cpu_seconds = cell_seconds * round_cells * rounds,
          .useful_threads =
              static_cast<int>(std::clamp(std::sqrt(shape.rows * shape.features / 1e5), 1.0, 32.0))};
}

}  // namespace rt::learn::learners
