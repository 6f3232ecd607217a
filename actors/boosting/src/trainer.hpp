/// A worker. It trains on a thread of its own, and all its methods are short. So it ends with its last
/// handle, even in the middle of a long round, as when the task that leads it is cancelled.
#pragma once

#include <condition_variable>
#include <mutex>

#include "rank.hpp"
#include "steps.hpp"

namespace rt::boosting {

class Trainer {
 public:
  Trainer() = default;
  Trainer(const Trainer&) = delete;
  ~Trainer();

  std::string node() const { return place_.node; }
  void start(Orders orders, Share share);
  /// Waits a moment, unless there is more to tell than scores.
  News news();

 private:
  Context place_ = context();
  std::mutex mutex_;
  std::condition_variable changed_;
  News news_;
};

}  // namespace rt::boosting
