#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace rt {

/// CPUs, GPUs and custom resources are counted in fixed point, so that fractions add up exactly.
using Amount = int64_t;
inline constexpr Amount one_unit = 10'000;

/// Throws a Failure that names `what` if `units` is negative, too fine or too large.
Amount to_amount(double units, const std::string& what);
inline double to_units(Amount amount) { return static_cast<double>(amount) / one_unit; }

struct CustomAmount {
  std::string name;
  Amount amount = 0;
  auto operator<=>(const CustomAmount&) const = default;
  auto fields() { return std::tie(name, amount); }
};

/// Resources that are granted together on one node.
struct Bundle {
  Amount cpus = 0;
  /// The part of `cpus` that is held but not used.
  Amount overhead_cpus = 0;
  /// A fraction of one device, or whole devices.
  Amount gpus = 0;
  int64_t memory_bytes = 0;
  /// On each granted device.
  int64_t gpu_memory_bytes = 0;
  /// Sorted by name.
  std::vector<CustomAmount> custom;

  auto operator<=>(const Bundle&) const = default;
  auto fields() { return std::tie(cpus, overhead_cpus, gpus, memory_bytes, gpu_memory_bytes, custom); }

  Amount custom_amount(const std::string& name) const;
  /// How many threads the work gets.
  uint32_t threads() const;
  /// What makes this bundle meaningless as a request, or nothing.
  std::string flaw() const;
};

/// Such as "2 CPUs, 0.5 GPUs and 1 GiB of memory".
std::string describe(const Bundle& bundle);

}  // namespace rt
