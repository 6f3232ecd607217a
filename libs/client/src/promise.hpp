#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ipc/messages.hpp"

namespace rt::client {
class AsyncCall;
}

/// The outcome that a call owes.
struct rt_promise {
  rt::ipc::Ticket ticket = 0;
  rt::Instant started;
  std::string_view name;
  /// Set once the promise is on the heap and outlives its message.
  std::optional<std::string> kept_name;
  /// The actor whose state is saved before the outcome is told, or null.
  void* saved_actor = nullptr;
  /// Replies to earlier calls that this one has given, which wait for that save too.
  std::vector<std::function<void()>> held_replies;
  /// Set if it is part of one.
  rt::client::AsyncCall* async = nullptr;
};
