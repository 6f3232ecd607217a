#include "bundles.hpp"

#include <algorithm>
#include <cmath>
#include <rt/bagging/bagging.hpp>

namespace rt::bagging {

Resources default_bundle(Resources given, int folds, const std::vector<Node>& nodes) {
  double all = 0;
  double largest = 0;
  for (const Node& node : nodes) {
    all += node.total.cpus.value_or(0);
    largest = std::max(largest, node.total.cpus.value_or(0));
  }
  if (!given.cpus) given.cpus = std::max(1.0, std::floor(std::min(all / std::max(folds, 1), largest)));
  if (!given.overhead_cpus) given.overhead_cpus = *given.cpus >= 8 ? 2 : 0;
  return given;
}

int copies_that_fit(const Resources& bundle, const Resources& room, int most) {
  double copies = most;
  // The nudge keeps 0.3 / 0.1 from rounding down to 2.
  const auto times = [](double has, double needs) { return std::floor(has / needs + 1e-9); };
  const auto limit = [&](double has, double needs) {
    copies = needs > 0 ? std::min(copies, times(has, needs)) : copies;
  };
  limit(room.cpus.value_or(0), bundle.cpus.value_or(0));
  limit(static_cast<double>(room.memory.value_or(0)), static_cast<double>(bundle.memory.value_or(0)));
  for (const auto& [name, amount] : bundle.resources)
    limit(room.resources.contains(name) ? room.resources.at(name) : 0, amount);

  // A share cannot span two devices, so only whole free devices count together.
  const double gpus = bundle.gpus.value_or(0);
  const double free_gpus = room.gpus.value_or(0);
  const double devices = std::floor(free_gpus);
  if (gpus >= 1) limit(free_gpus, gpus);
  if (gpus > 0 && gpus < 1)
    copies = std::min(copies, devices > 0 ? devices * times(1, gpus) : times(free_gpus, gpus));
  if (const auto needs = static_cast<double>(bundle.gpu_memory.value_or(0)); needs > 0) {
    copies = std::min(
        copies, std::max(1.0, devices) * times(static_cast<double>(room.gpu_memory.value_or(0)), needs));
  }
  return static_cast<int>(copies);
}

rt::Options options_for(const Resources& bundle) {
  return {.cpus = bundle.cpus,
          .overhead_cpus = bundle.overhead_cpus,
          .gpus = bundle.gpus,
          .memory = bundle.memory,
          .gpu_memory = bundle.gpu_memory,
          .resources = bundle.resources,
          .spread = true};
}

}  // namespace rt::bagging
