#include "service/mailbox.hpp"

#include <kj/async-unix.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <string>

#include "base/failure.hpp"
#include "base/log.hpp"

namespace rt::service {

class Mailbox::Pump {
 public:
  Pump(kj::UnixEventPort& port, Mailbox& mailbox)
      : mailbox_(mailbox),
        observer_(port, mailbox.wake_.get(), kj::UnixEventPort::FdObserver::OBSERVE_READ),
        running_(run().eagerlyEvaluate([](kj::Exception&& error) {
          log_warning(std::string("cannot go on: ") + error.getDescription().cStr());
          ::_exit(1);
        })) {}

 private:
  /// The observer reports edges, so the next wait begins in the turn that drains.
  kj::Promise<void> run() {
    return observer_.whenBecomesReadable().then([this] {
      auto next = run();
      mailbox_.drain();
      return next;
    });
  }

  Mailbox& mailbox_;
  kj::UnixEventPort::FdObserver observer_;
  kj::Promise<void> running_;
};

Mailbox::Mailbox(kj::UnixEventPort& port)
    : wake_(Fd::checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot make an eventfd")),
      pump_(kj::heap<Pump>(port, *this)) {}

Mailbox::~Mailbox() = default;

void Mailbox::post(kj::Function<void()> work) {
  const std::lock_guard lock(mutex_);
  RT_ASSERT(waiting_.size() < max_waiting);
  waiting_.push_back(kj::mv(work));
  if (waiting_.size() == 1) ::eventfd_write(wake_.get(), 1);
}

void Mailbox::drain() {
  eventfd_t wakes = 0;
  ::eventfd_read(wake_.get(), &wakes);
  std::vector<kj::Function<void()>> batch;
  {
    const std::lock_guard lock(mutex_);
    batch.swap(waiting_);
  }
  for (kj::Function<void()>& work : batch) work();
}

kj::Promise<void> when_readable(kj::UnixEventPort& port, int fd) {
  // A new observer is told of what was readable before it began.
  auto observer =
      kj::heap<kj::UnixEventPort::FdObserver>(port, fd, kj::UnixEventPort::FdObserver::OBSERVE_READ);
  return observer->whenBecomesReadable().attach(kj::mv(observer));
}

}  // namespace rt::service
