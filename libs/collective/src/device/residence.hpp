/// Where the buffers of one member's call are.
#pragma once

#include "call.hpp"
#include "pointers.hpp"

namespace rt::collective::device {

struct Residence {
  Residence() = default;
  /// Throws a Failure if they are on two devices.
  explicit Residence(const Call& call);

  /// The device of those that are on one.
  int ordinal = on_host;
  /// Whether some other is in host memory. An empty buffer is nowhere.
  bool has_host_part = false;
  /// For the input, and then each output.
  std::vector<bool> is_on_device;
};

}  // namespace rt::collective::device
