/// The C interface of a thread's loop.

#include <fmt/core.h>
#include <pthread.h>

#include <cstring>

#include "base/text.hpp"
#include "loop.hpp"

namespace rt::client {
namespace {

void check_alarm(const rt_alarm_options& options) {
  const bool takes_ref = options.kind == RT_ALARM_READY || options.kind == RT_ALARM_VALUE;
  if (options.kind < 0 || options.kind > RT_ALARM_UNWANTED)
    throw Failure(fmt::format("this release of rt has no alarm of kind {}", options.kind));
  if (options.ring == nullptr || takes_ref != (options.ref != nullptr))
    throw Failure("an alarm needs a function to call, and a ref exactly if it waits for one");
  if (options.kind == RT_ALARM_UNWANTED && current_call == nullptr)
    throw Failure("only an asynchronous call can wait to be cancelled");
  if (takes_ref) Session::current();
}

/// Zero if that cannot be found out.
uintptr_t middle_of_stack() {
  pthread_attr_t attributes;
  if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return 0;
  void* lowest = nullptr;
  size_t size = 0;
  ::pthread_attr_getstack(&attributes, &lowest, &size);
  ::pthread_attr_destroy(&attributes);
  return reinterpret_cast<uintptr_t>(lowest) + size / 2;
}

}  // namespace
}  // namespace rt::client

using namespace rt;
using namespace rt::client;

rt_status rt_alarm_set(const rt_alarm_options* options, rt_alarm** alarm) {
  return guarded([&] {
    rt_alarm_options whole{};
    std::memcpy(&whole, options, std::min(options->size, sizeof whole));
    check_alarm(whole);
    *alarm = Loop::current().set(whole);
  });
}

void rt_alarm_trigger(rt_alarm* alarm) {
  const Lock lock = Loop::lock();
  alarm->loop.trigger(*alarm);
}

void rt_alarm_clear(rt_alarm* alarm) { alarm->loop.clear(alarm); }

rt_status rt_run_alarms(int (*is_done)(void*), void* context, int64_t timeout_ns) {
  return guarded([&] {
    const Instant deadline = timeout_ns < 0 ? never : Clock::now() + Duration(timeout_ns);
    if (Loop::current().run_until(deadline, [&] { return is_done(context) != 0; })) return;
    throw Refusal(FaultKind::timeout,
                  "an rt::Async is not ready after " + format_duration(Duration(timeout_ns)));
  });
}

int rt_stack_is_low() {
  thread_local const uintptr_t middle = middle_of_stack();
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < middle ? 1 : 0;
}
