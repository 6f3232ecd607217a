#pragma once

#include "base/files.hpp"

namespace rt::cli {

/// While one exists, the first Ctrl-C or SIGTERM is only noted, so that the command can clean up.
/// It also ends a blocked write. A second one ends the process at once.
class Interrupt {
 public:
  Interrupt();
  ~Interrupt();

  /// Readable from the first signal.
  int fd() const { return event_.get(); }
  bool happened() const;
  /// As a shell reports it: 130 or 143.
  int exit_status() const;

 private:
  Fd event_;
};

}  // namespace rt::cli
