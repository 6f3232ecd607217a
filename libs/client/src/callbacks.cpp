/// The thread that runs what was given to rt_on_ready.

#include "callbacks.hpp"

#include <unistd.h>

#include <cstdlib>

#include "session.hpp"

namespace rt::client {
namespace {

std::atomic<bool> is_stopped = false;
std::atomic<bool> is_calling = false;
thread_local bool is_callback_thread = false;

void run_callbacks(Session& session) {
  is_callback_thread = true;
  while (!is_stopped) {
    Lock lock = session.lock();
    session.wait(lock, never, [&] { return !session.due_callbacks.empty(); });
    const Callback callback = session.due_callbacks.front();
    session.due_callbacks.pop_front();
    lock.unlock();
    is_calling = true;
    if (!is_stopped) callback.function(callback.context);
    is_calling = false;
    rt_ref_release(callback.ref);
  }
}

}  // namespace

void stop_callbacks() {
  constexpr Duration patience = 1s;
  is_stopped = true;
  for (const Instant end = Clock::now() + patience; is_calling && !is_callback_thread && Clock::now() < end;)
    ::usleep(100);
}

}  // namespace rt::client

using namespace rt::client;

rt_status rt_on_ready(rt_ref* ref, void (*callback)(void*), void* context) {
  return guarded([&] {
    Session& session = Session::current();
    static std::once_flag has_thread;
    std::call_once(has_thread, [&] {
      std::atexit(stop_callbacks);
      std::thread(run_callbacks, std::ref(session)).detach();
    });

    const Lock lock = session.lock();
    rt_ref_retain(ref);
    if (ref->is_ready()) {
      session.due_callbacks.push_back({callback, context, ref});
      // The thread may be asleep on the ring, and only a message wakes it.
      session.connection.write(rt::ipc::Ask{});
    } else {
      session.waiting_callbacks.emplace(ref->id, Callback{callback, context, ref});
      session.watch(*ref);
    }
    session.connection.flush();
  });
}
