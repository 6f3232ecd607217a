/// The way in for buffers that may be on a GPU.
#pragma once

#include <functional>
#include <memory>

#include "call.hpp"

namespace rt::collective {

struct DeviceSetting {
  int rank = 0;
  int size = 1;
  /// The IP address by which this node joined.
  std::string address;
  /// Whether this member was granted a GPU. Some other was, if not.
  bool has_gpu = false;
  /// Prints a line for the user.
  std::function<void(const std::string&)> notify;
};

/// What takes every call of a group in which some member has a GPU. It may run any number of calls on `host`
/// for one of its own, as long as every member runs the same. The first of them stalls until it is aborted if
/// the members' own calls disagree. Making it waits for nobody, and `host` outlives it.
std::unique_ptr<Backend> with_devices(Backend& host, DeviceSetting setting);

}  // namespace rt::collective
