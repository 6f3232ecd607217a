#pragma once

#include <memory>

#include "control/talk.hpp"
#include "wire/token.hpp"

namespace rt::raylet {

/// Sends the node's heartbeats while one step of the hot thread takes long, as when it cancels ten million
/// tasks.
///
/// Its thread sleeps on the hot thread's CPU clock. So it costs an idle node nothing, and a raylet that is
/// stopped or stuck in a system call is still declared dead. So is one that computes for over a minute.
class Deputy {
 public:
  /// Call it on the hot thread.
  explicit Deputy(const wire::Token& token);
  ~Deputy();

  /// The hot thread has come to a heartbeat of its own.
  void on_heartbeat(const std::string& head, Owner owner, const control::talk::Heartbeat& heartbeat);

 private:
  struct Orders;
  std::shared_ptr<Orders> orders_;
};

}  // namespace rt::raylet
