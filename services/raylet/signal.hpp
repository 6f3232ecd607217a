#pragma once

#include <kj/async.h>

#include <utility>
#include <vector>

namespace rt::raylet {

/// Wakes any number of promises, any number of times.
class Signal {
 public:
  /// Resolves at the next `raise`.
  kj::Promise<void> next() {
    std::erase_if(listeners_, [](auto& listener) { return !listener->isWaiting(); });
    auto pair = kj::newPromiseAndFulfiller<void>();
    listeners_.push_back(kj::mv(pair.fulfiller));
    return kj::mv(pair.promise);
  }

  void raise() {
    for (auto& listener : std::exchange(listeners_, {})) listener->fulfill();
  }

 private:
  std::vector<kj::Own<kj::PromiseFulfiller<void>>> listeners_;
};

}  // namespace rt::raylet
