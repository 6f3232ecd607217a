#pragma once

#include "base/files.hpp"

namespace rt::supervisor {

/// The signals that the supervisor waits for, as two descriptors.
struct Signals {
  /// Blocks them, so call it first.
  Signals();
  /// Makes `child_exit` unreadable until another child exits.
  void clear_child_exit() const;

  /// Readable from the first SIGTERM, SIGINT or SIGHUP.
  Fd stop;
  Fd child_exit;
};

}  // namespace rt::supervisor
