/// Starting and stopping the supervisor of a head or node.
#pragma once

#include <sys/types.h>

#include "service/launch.hpp"

namespace rt::service {

/// A supervisor in a session of its own, which a terminal's signals do not reach.
class StartingNode {
 public:
  /// The supervisor's standard input and error are these descriptors, or /dev/null for -1.
  explicit StartingNode(const service::Settings& settings, int input = -1, int errors = -1);

  pid_t pid() const { return pid_; }
  /// Throws the Failure that kept the node from starting. The supervisor has then been reaped.
  void wait_until_ready();

 private:
  pid_t pid_ = 0;
  Fd report_;
};

enum class Stopped : uint8_t { nothing_ran, when_asked, by_force };

/// Returns when every process of the home's head or node has gone.
Stopped stop_node(const Home& home);

}  // namespace rt::service
