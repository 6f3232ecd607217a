/// Laying bundles over a given set of nodes.
#pragma once

#include <optional>
#include <span>

#include "control/talk.hpp"

namespace rt::control {

/// Never below nothing. `gpu_memory_bytes` stays, since it is of one device and not a sum.
void subtract(Bundle& room, const Bundle& bundle);

/// What is left of a node while a plan is made. GPUs are devices, and a fraction cannot span two.
class Supply {
 public:
  /// `room` gives the free GPUs as a sum, which is taken to be whole devices and one part.
  Supply(const Bundle& total, const Bundle& room);

  /// False, and nothing is taken, if the bundle does not fit.
  bool take(const Bundle& bundle);
  bool operator==(const Supply&) const = default;

 private:
  struct Device {
    Amount share = 0;
    int64_t memory_bytes = 0;
    auto operator<=>(const Device&) const = default;
  };

  Bundle room_;
  /// The fullest first, so that fractions leave whole ones free.
  std::vector<Device> devices_;
};

/// A node that a layout may use.
struct Slot {
  Owner owner;
  Supply supply;
  double load = 0;
  /// How many of the plan's bundles it has.
  size_t held = 0;
  bool is_asker = false;
};

/// One of the outlook's nodes. `index` tells them apart, and from every real node.
Slot future_slot(const talk::Outlook& outlook, uint32_t index);

struct Layout {
  /// One for each of the plan's bundles, or `Owner{}` for one that has no place.
  std::vector<Owner> owners;
  /// The first of those.
  std::optional<uint32_t> stuck() const;
};

/// The bundles that need a place, the hardest first. `plan.placed` has an entry for each bundle.
std::vector<uint32_t> unplaced(const talk::Plan& plan);

/// Places the `todo` that `unplaced` gave. Among slots that are as good, the earlier is taken.
Layout lay_out(const talk::Plan& plan, std::span<const uint32_t> todo, std::vector<Slot> slots);

}  // namespace rt::control
