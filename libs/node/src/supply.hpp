#pragma once

#include <span>
#include <vector>

#include "base/bundle.hpp"
#include "node/config.hpp"

namespace rt::node {

/// Indices into Config::gpus.
using Devices = std::vector<uint32_t>;

/// A set of kinds of resource, as bits.
using Kinds = uint8_t;
inline constexpr Kinds cpu_kind = 1;
inline constexpr Kinds gpu_kind = 2;
inline constexpr Kinds memory_kind = 4;
inline constexpr Kinds custom_kind = 8;

Kinds kinds_in(const Bundle& bundle);

/// What is left of a node, or of one reserved bundle. A copy answers "what if".
class Supply {
 public:
  explicit Supply(const Config& config);
  /// What a grant of `bundle` on `devices` contains.
  Supply(const Bundle& bundle, const Devices& devices);

  /// The kinds of which there is too little.
  Kinds shortage(const Bundle& bundle) const;
  /// Requires that there is no shortage. It avoids the devices in `apart_from`, but opens no unused one for
  /// that.
  Devices take(const Bundle& bundle, const Devices& apart_from = {});
  void give_back(const Bundle& bundle, const Devices& devices);

  /// What `bundles` would run short of if they were all taken.
  Kinds shortage(std::span<const Bundle> bundles) const;

  /// A blocked worker lends its CPUs and takes them back when it resumes, even if that leaves fewer than
  /// none.
  void add_cpus(Amount cpus) { plain_.cpus += cpus; }

  Bundle remaining() const;

 private:
  struct Device {
    uint32_t index;
    Amount share;
    int64_t memory_bytes;
  };
  void adjust(const Bundle& bundle, const Devices& devices, int sign);

  /// All but the GPUs.
  Bundle plain_;
  std::vector<Device> devices_;
};

}  // namespace rt::node
