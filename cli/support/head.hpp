/// Starting a head, and finding the one that a command is meant for.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "service/cluster_file.hpp"
#include "service/launch.hpp"

namespace rt::cli {

/// The cluster at RT_ADDRESS, or else the one that runs in `home`. Unless `home` knows its head by that
/// address, the first has only its `address`.
std::optional<service::ClusterInfo> find_head(const service::Home& home);
/// Likewise, but throws a Failure that says how to get one.
service::ClusterInfo expect_head(const service::Home& home);

/// A supervisor in a session of its own, which a terminal's signals do not reach.
class StartingHead {
 public:
  /// The supervisor's standard input and error are these descriptors, or /dev/null for -1.
  explicit StartingHead(const service::Settings& settings, int input = -1, int errors = -1);

  pid_t pid() const { return pid_; }
  /// Throws the Failure that kept the head from starting. The supervisor has then been reaped.
  void wait_until_ready();

 private:
  pid_t pid_ = 0;
  Fd report_;
};

}  // namespace rt::cli
