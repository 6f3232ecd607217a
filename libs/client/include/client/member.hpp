/// What the collective library needs of its process. None of this is part of the job interface.
#pragma once

#include <optional>
#include <string>

#include "ipc/messages.hpp"

#pragma GCC visibility push(default)
namespace rt::client::process {

struct Membership {
  ipc::ActorSetup setup;
  std::string node_name;
  /// The host and port by which the node joined.
  std::string node_address;
  bool has_gpu = false;
};

/// Nothing in a task or a driver.
std::optional<Membership> membership();

/// Writes on the group's roll, and returns that unless `patience` runs out, or is zero. It lends no CPUs.
std::optional<ipc::Roll> sign_roll(const ipc::Entry& entry, Duration patience);

}  // namespace rt::client::process
#pragma GCC visibility pop
