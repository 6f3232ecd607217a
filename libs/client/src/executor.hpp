#pragma once

#include <string>

#include "ipc/messages.hpp"

namespace rt::client {

/// What `rt::context()` tells of the work at hand.
struct Activity {
  std::string function = "main";
  uint32_t attempt = 0;
  ipc::ActorSetup actor;
};

/// The calling thread's call, or else the process's latest. Take the session's lock.
Activity current_activity();

}  // namespace rt::client
