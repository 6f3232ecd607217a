#include "ipc/channel.hpp"

#include <linux/futex.h>

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "ipc/spinner.hpp"

namespace rt::ipc {
namespace {

/// About what a sleep and a wake-up cost, so waiting this long first at most doubles the cost of a wait.
constexpr Duration spin_time = 60us;

}  // namespace

void Channel::sleep_until_message(const RingReader& reader, Instant deadline,
                                  const std::atomic<bool>& interrupted) {
  // A needless store would take the cache line from the raylet.
  if (const int cpu = ::sched_getcpu(); worker_cpu.load(std::memory_order_relaxed) != cpu)
    worker_cpu.store(cpu, std::memory_order_relaxed);

  thread_local Spinner spinner;
  Instant now = Clock::now();
  spinner.begin(now);
  for (const Instant end = std::min(deadline, now + spin_time); now < end && spinner.pays(now);
       now = spinner.yield(now)) {
    if (reader.has_more() || interrupted) return;
  }

  worker_sleeps.store(1);
  if (!reader.has_more() && !interrupted) {
    const Duration at = deadline.time_since_epoch();
    const timespec until{.tv_sec = at / 1s, .tv_nsec = (at % 1s).count()};
    ::syscall(SYS_futex, &worker_sleeps, FUTEX_WAIT_BITSET, 1, deadline == never ? nullptr : &until, nullptr,
              FUTEX_BITSET_MATCH_ANY);
  }
  worker_sleeps.store(0);
}

void Channel::wake_worker() {
  if (worker_sleeps.load() != 0 && worker_sleeps.exchange(0) != 0)
    ::syscall(SYS_futex, &worker_sleeps, FUTEX_WAKE, 1);
}

bool Channel::is_worker_awake_elsewhere() const {
  return worker_sleeps.load(std::memory_order_relaxed) == 0 &&
         worker_cpu.load(std::memory_order_relaxed) != ::sched_getcpu();
}

}  // namespace rt::ipc
