/// Whether a cluster runs in a home, and where it listens.
///
/// The kernel's lock is the only proof of life. A file may outlast its cluster, and a pid may be used again.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "base/files.hpp"
#include "service/home.hpp"

namespace rt::service {

/// The content of cluster.json.
struct ClusterInfo {
  /// The control store's, as this host dials it.
  std::string address;
  /// Empty for a private cluster, and on a node that has joined.
  std::string dashboard_url;
  /// The home's own node, or 0 for the head's.
  NodeId node{};
  /// What the home's raylet is bound to. The host is `::` for all interfaces.
  std::string raylet_address;
};

/// Takes the home's lock for this process, until the descriptor is closed. Invalid if another process has it.
Fd try_lock(const Home& home);

/// The process that has the lock: 0 if it is in another pid namespace, and nothing if there is none.
/// The holder itself must not ask, since closing any descriptor of the file would release its lock.
std::optional<pid_t> lock_holder(const Home& home);

/// The lock's holder calls it once the cluster is ready.
void write_cluster_file(const Home& home, const ClusterInfo& info);

/// The cluster that runs in `home`. One that is still starting is awaited.
std::optional<ClusterInfo> find_cluster(const Home& home);

/// What `rt start` prints: where the cluster listens, and how to join it, submit to it and stop it.
std::string ready_message(const Home& home, const ClusterInfo& info);

}  // namespace rt::service
