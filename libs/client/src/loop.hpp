/// A thread's alarms: what its suspended coroutines wait for.
#pragma once

#include <functional>
#include <list>

#include "async_call.hpp"
#include "session.hpp"

namespace rt::client {
class Loop;
}

struct rt_alarm {
  rt::client::Loop& loop;
  rt_alarm_options options;
  rt::client::OwnedRef ref;
  std::shared_ptr<rt::client::AsyncCall> call;

  /// In the loop's list of due alarms, or else in that of the rest.
  std::list<rt_alarm*>::iterator place;
  bool is_due = false;
  /// Set while it is in the table that its kind calls for.
  std::optional<std::multimap<rt::Instant, rt_alarm*>::iterator> timer;
  std::optional<std::multimap<rt::ObjectId, rt_alarm*>::iterator> watch;
  std::optional<std::multimap<rt::ipc::Ticket, rt_alarm*>::iterator> notice;
  /// The Pin that brings a large value here.
  rt::ipc::RequestId lease = 0;
};

namespace rt::client {

/// It is guarded by the session's lock. In a program that is no job it has a lock of its own, and no refs.
class Loop {
 public:
  /// An actor between calls lends its CPUs only while a ref is awaited, and a thread that is blocked always
  /// does.
  enum class Lending : uint8_t { none, idle, blocked };
  using Condition = std::function<bool()>;

  static Loop& current();
  /// Null if this thread has never set an alarm.
  static Loop* existing() { return existing_; }

  static Lock lock();
  rt_alarm* set(const rt_alarm_options& options);
  void clear(rt_alarm* alarm);
  /// False at the deadline. `is_done` is called without the lock.
  bool run_until(Instant deadline, const Condition& is_done);

  // Take the lock for the rest.

  bool is_empty() const { return due_.empty() && waiting_.empty(); }
  void make_due(rt_alarm& alarm);
  /// The same from any thread.
  void trigger(rt_alarm& alarm);
  /// Waits until an alarm is due, which it returns, or the deadline, or `has_other_work`.
  bool await_due(Lock& lock, Instant deadline, Lending lending, const Condition& has_other_work);
  /// Rings those that are due now, and lets go of the lock around each. True as soon as `is_done`.
  bool ring_due(Lock& lock, const Condition& is_done);

 private:
  void arm(rt_alarm& alarm);
  void disarm(rt_alarm& alarm);
  bool starts_fetching(rt_alarm& alarm);
  void sleep(Lock& lock, Instant deadline, Lending lending, const Condition& has_news);
  static void on_thread_end(void* loop);

  static inline thread_local Loop* existing_ = nullptr;

  std::list<rt_alarm*> due_;
  std::list<rt_alarm*> waiting_;
  std::multimap<Instant, rt_alarm*> timers_;
  /// How many wait for a ref to be ready, and how many for what needs no other work of this node to end.
  size_t watching_ = 0;
  size_t outside_ = 0;
  bool is_asleep_ = false;
  std::condition_variable sessionless_news_;
};

}  // namespace rt::client
