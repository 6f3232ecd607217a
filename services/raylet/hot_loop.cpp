#include "hot_loop.hpp"

#include <kj/async-unix.h>

#include "ipc/spinner.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::raylet {
namespace {

/// About what a sleep and a wake-up cost, so waiting this long first at most doubles the cost of a wait.
constexpr Duration spin_time = 100us;
/// About what two context switches cost. A yield may make both, so an answer from another CPU is awaited this
/// long without one.
constexpr Duration answer_time = 4us;
/// Polling KJ is a system call, so under load it is done this often and not at every turn.
constexpr Duration poll_interval = 200us;
/// For this long after a frame another is likely, so KJ is polled whenever there is nothing else to do.
constexpr Duration conversation_time = 1ms;

}  // namespace

void run_hot_loop(Engine& engine, kj::AsyncIoContext& io, kj::Promise<void> end) {
  bool has_ended = false;
  kj::ForkedPromise<void> ended = end.attach(kj::defer([&] { has_ended = true; })).fork();
  kj::UnixEventPort::FdObserver doorbell(io.unixEventPort, engine.doorbell(),
                                         kj::UnixEventPort::FdObserver::OBSERVE_READ);

  ipc::Spinner spinner;
  Instant last_work = Clock::now();
  Instant last_poll = last_work;
  while (!has_ended && !engine.exit()) {
    const Instant now = Clock::now();
    const bool has_worked = engine.turn(now);
    if (has_worked) spinner.begin(last_work = now);
    const bool may_spin = now - last_work < spin_time && spinner.pays(now);
    if (engine.take_need_to_poll() || now - last_poll >= poll_interval) {
      io.waitScope.poll();
      last_poll = now;
    } else if (has_worked || (engine.may_hear_soon() && now - last_work < answer_time)) {
      continue;
    } else if (may_spin) {
      spinner.yield(now);
      if (now - engine.last_frame() < conversation_time) io.waitScope.poll();
    } else if (engine.prepare_to_sleep()) {
      // The doorbell is edge-triggered and never read: each write is an edge, and its counter cannot fill.
      kj::Promise<void> woken = doorbell.whenBecomesReadable().exclusiveJoin(ended.addBranch());
      if (const Instant deadline = engine.next_deadline(); deadline != never) {
        const kj::TimePoint at = kj::systemPreciseMonotonicClock().now() + wire::to_kj(deadline - now);
        woken = woken.exclusiveJoin(io.provider->getTimer().atTime(at));
      }
      wire::await(kj::mv(woken), io.waitScope);
      last_poll = Clock::now();
    }
    if (!may_spin) engine.wake_up();
  }
  if (has_ended) wire::await(ended.addBranch(), io.waitScope);
}

}  // namespace rt::raylet
