#include "turns.hpp"

#include <thread>
#include <utility>

namespace rt::collective {

Turns::Turn::Turn(Turns& turns) : turns_(turns) {
  std::unique_lock lock(turns_.mutex_);
  const uint64_t ticket = turns_.issued_++;
  turns_.changed_.wait(lock, [&] { return turns_.served_ == ticket; });
}

Turns::Turn::~Turn() {
  const std::lock_guard lock(turns_.mutex_);
  if (++turns_.served_ != turns_.issued_) turns_.changed_.notify_all();
}

void Turns::queue(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  if (!has_thread_) std::thread([this] { serve(); }).detach();
  has_thread_ = true;
  queued_.emplace_back(issued_++, std::move(work));
  changed_.notify_all();
}

void Turns::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return !queued_.empty() && queued_.front().first == served_; });
    const std::function<void()> work = std::move(queued_.front().second);
    queued_.pop_front();
    lock.unlock();
    work();
    lock.lock();
    ++served_;
    changed_.notify_all();
  }
}

}  // namespace rt::collective
