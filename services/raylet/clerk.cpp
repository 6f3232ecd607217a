#include "clerk.hpp"

#include <atomic>

#include "base/log.hpp"
#include "wire/errors.hpp"

namespace rt::raylet {

Clerk::~Clerk() {
  if (!thread_.joinable()) return;
  post([this] { is_closing_ = true; });
  thread_.join();
}

void Clerk::post(std::function<void()> work) {
  if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(work));
  changed_.notify_one();
}

kj::Promise<std::string> Clerk::ask(std::function<std::string()> work) {
  auto pair = kj::newPromiseAndFulfiller<std::string>();
  // The other thread may be the last to let go of this, so it owns nothing of KJ's.
  const auto waiter = std::make_shared<std::atomic<kj::PromiseFulfiller<std::string>*>>(pair.fulfiller.get());
  post([this, waiter, work = std::move(work)] {
    if (*waiter == nullptr) return;
    std::string text;
    bool has_failed = false;
    try {
      text = work();
    } catch (const std::exception& failure) {
      text = failure.what();
      has_failed = true;
    }
    mailbox_.post([waiter, has_failed, text = std::move(text)]() mutable {
      if (auto* fulfiller = waiter->load())
        has_failed ? fulfiller->reject(wire::refusal(text)) : fulfiller->fulfill(std::move(text));
    });
  });
  return pair.promise.attach(kj::mv(pair.fulfiller), kj::defer([waiter] { *waiter = nullptr; }));
}

void Clerk::serve() {
  while (!is_closing_) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !waiting_.empty(); });
    const std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    try {
      work();
    } catch (const std::exception& failure) {
      log_warning(failure.what());
    }
  }
}

}  // namespace rt::raylet
