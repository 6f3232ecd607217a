#pragma once

#include <string>

#include "ipc/messages.hpp"

namespace rt::client {

/// What `rt::context()` tells of the work at hand.
struct Activity {
  std::string function = "main";
  uint32_t attempt = 0;
  ipc::ActorSetup actor;
  bool is_actor = false;
};

/// The calling thread's call, or else the process's latest. Take the session's lock.
Activity current_activity();

class Session;
/// Files the process's output under the calling thread's call from now on. Take the session's lock.
void relabel_output(Session& session);

}  // namespace rt::client
