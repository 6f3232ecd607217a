/// The way from CAF actors and other threads into a KJ loop.
#pragma once

#include <kj/async.h>
#include <kj/function.h>

#include <mutex>
#include <vector>

#include "base/files.hpp"

namespace kj {
class UnixEventPort;
}

namespace rt::service {

/// Runs posted functions on the loop's thread, in the order in which they were posted.
/// Make and destroy it on that thread, and let it outlive whoever posts.
class Mailbox {
 public:
  /// Senders bound what they have in flight. This many functions waiting means that one did not.
  static constexpr size_t max_waiting = 1 << 22;

  explicit Mailbox(kj::UnixEventPort& port);
  ~Mailbox();

  /// Any thread may call it. If `work` throws, the service ends, since its state is then unknown.
  void post(kj::Function<void()> work);

 private:
  class Pump;
  void drain();

  Fd wake_;
  std::mutex mutex_;
  std::vector<kj::Function<void()>> waiting_;
  kj::Own<Pump> pump_;
};

/// Resolves once `fd` is readable, and reads nothing. One wait on a descriptor at a time.
kj::Promise<void> when_readable(kj::UnixEventPort& port, int fd);

}  // namespace rt::service
