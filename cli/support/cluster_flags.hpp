#pragma once

#include <string>
#include <vector>

#include "service/launch.hpp"
#include "support/command.hpp"

namespace rt::cli {

/// The flags that shape a node: of `rt start`, and of the commands that may start a private cluster.
struct ClusterFlags {
  service::NodeSettings node;
  /// The names of those that the user gave.
  std::vector<std::string> given;
};

/// Made absolute, since the services run in another folder. Throws a Failure that names `flag`.
std::string read_path(const std::string& text, const std::string& flag);

void add_cluster_flags(Command command, ClusterFlags& flags);

}  // namespace rt::cli
