#include "loop.hpp"

#include <pthread.h>

#include "executor.hpp"

namespace rt::client {
namespace {

/// Lending the CPUs for a shorter time would only start another worker.
constexpr Duration wait_before_lending = 2ms;

}  // namespace

Loop& Loop::current() {
  if (existing_ != nullptr) return *existing_;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    ::pthread_key_create(&made, on_thread_end);
    return made;
  }();
  ::pthread_setspecific(key, existing_ = new Loop);
  return *existing_;
}

/// Its coroutines are never unwound, since they may refer to the stack that has gone. So their alarms stay.
void Loop::on_thread_end(void* ended) {
  static auto* const orphanage = new std::vector<Loop*>;
  Loop* loop = static_cast<Loop*>(ended);
  existing_ = nullptr;
  Lock lock = Loop::lock();
  if (loop->is_empty()) return delete loop;
  orphanage->push_back(loop);
  std::vector<rt_alarm*> alarms(loop->due_.begin(), loop->due_.end());
  alarms.insert(alarms.end(), loop->waiting_.begin(), loop->waiting_.end());
  lock.unlock();
  for (const rt_alarm* alarm : alarms) {
    if (alarm->options.orphan != nullptr) alarm->options.orphan(alarm->options.context);
  }
}

Lock Loop::lock() {
  static std::mutex sessionless;
  Session* session = Session::try_current();
  return session != nullptr ? session->lock() : Lock(sessionless);
}

rt_alarm* Loop::set(const rt_alarm_options& options) {
  if (options.ref != nullptr) rt_ref_retain(options.ref);
  auto* alarm = new rt_alarm{*this, options, OwnedRef(options.ref)};
  if (current_call != nullptr) {
    alarm->call = current_call->shared_from_this();
    ++current_call->alarm_count;
  }
  const Lock lock = Loop::lock();
  alarm->place = waiting_.insert(waiting_.end(), alarm);
  arm(*alarm);
  return alarm;
}

void Loop::arm(rt_alarm& alarm) {
  const int32_t kind = alarm.options.kind;
  if (kind == RT_ALARM_OUTSIDE) {
    ++outside_;
  } else if (kind == RT_ALARM_DELAY) {
    alarm.timer = timers_.emplace(Clock::now() + Duration(alarm.options.delay_ns), &alarm);
  } else if (kind == RT_ALARM_UNWANTED) {
    Session& session = Session::current();
    if (session.unwanted_calls.contains(alarm.call->promise.ticket)) return make_due(alarm);
    alarm.notice = session.unwanted_alarms.emplace(alarm.call->promise.ticket, &alarm);
  } else if (alarm.ref) {
    if (alarm.ref->is_ready()) return make_due(alarm);
    Session& session = Session::current();
    alarm.watch = session.ready_alarms.emplace(alarm.ref->id, &alarm);
    ++watching_;
    if (alarm.ref->state != rt_ref::State::unasked) return;
    session.watch(*alarm.ref);
    session.connection.flush();
  }
}

void Loop::disarm(rt_alarm& alarm) {
  Session* session = Session::try_current();
  if (const auto timer = std::exchange(alarm.timer, {})) timers_.erase(*timer);
  if (session == nullptr) return;
  if (const auto notice = std::exchange(alarm.notice, {})) session->unwanted_alarms.erase(*notice);
  if (const auto watch = std::exchange(alarm.watch, {})) {
    session->ready_alarms.erase(*watch);
    --watching_;
  }
  if (alarm.lease != 0) outside_ -= session->pin_alarms.erase(alarm.lease);
}

void Loop::clear(rt_alarm* alarm) {
  const std::unique_ptr<rt_alarm> owned(alarm);
  {
    const Lock lock = Loop::lock();
    disarm(*alarm);
    (alarm->is_due ? due_ : waiting_).erase(alarm->place);
    if (alarm->options.kind == RT_ALARM_OUTSIDE) --outside_;
  }
  if (alarm->lease != 0) rt_close(alarm->lease);
  if (alarm->call) --alarm->call->alarm_count;
}

void Loop::make_due(rt_alarm& alarm) {
  if (!std::exchange(alarm.is_due, true)) due_.splice(due_.end(), waiting_, alarm.place);
}

void Loop::trigger(rt_alarm& alarm) {
  make_due(alarm);
  if (!is_asleep_) return;
  Session* session = Session::try_current();
  session != nullptr ? session->wake_waiters() : sessionless_news_.notify_one();
}

/// A large value may have to come from a disk or another node, and the thread has better things to do.
bool Loop::starts_fetching(rt_alarm& alarm) {
  if (alarm.options.kind != RT_ALARM_VALUE || alarm.lease != 0 || !alarm.ref->is_stored) return false;
  Session& session = Session::current();
  alarm.lease = session.new_request();
  session.abandon(alarm.lease);
  session.pin_alarms.emplace(alarm.lease, &alarm);
  ++outside_;
  session.connection.send(ipc::Pin{alarm.lease, alarm.ref->id});
  return true;
}

void Loop::sleep(Lock& lock, Instant deadline, Lending lending, const Condition& has_news) {
  Session* session = Session::try_current();
  if (session == nullptr) {
    return deadline == never ? sessionless_news_.wait(lock, has_news)
                             : static_cast<void>(sessionless_news_.wait_until(lock, deadline, has_news));
  }
  // With a ref to wait for, the CPUs may be just what it needs.
  Instant lend_at = lending == Lending::blocked ? Clock::now() + wait_before_lending : never;
  if (lending != Lending::none && watching_ > 0) lend_at = Instant{};
  if (session->wait(lock, std::min(deadline, lend_at), has_news) || Clock::now() >= deadline) return;
  const bool may_end_alone = lending == Lending::idle || outside_ > 0;
  session->block(lock, deadline, may_end_alone ? Waiting::for_answer : Waiting::for_refs, has_news);
}

bool Loop::await_due(Lock& lock, Instant deadline, Lending lending, const Condition& has_other_work) {
  while (true) {
    is_asleep_ = true;
    sleep(lock, timers_.empty() ? deadline : std::min(deadline, timers_.begin()->first), lending,
          [&] { return !due_.empty() || has_other_work(); });
    is_asleep_ = false;
    const Instant now = Clock::now();
    while (!timers_.empty() && timers_.begin()->first <= now) {
      rt_alarm& alarm = *timers_.begin()->second;
      disarm(alarm);
      make_due(alarm);
    }
    if (!due_.empty() || now >= deadline || has_other_work()) return !due_.empty();
  }
}

bool Loop::ring_due(Lock& lock, const Condition& is_done) {
  Session* session = Session::try_current();
  AsyncCall* const outer_call = current_call;
  bool has_finished = false;
  for (size_t left = due_.size(); left > 0 && !due_.empty() && !has_finished; --left) {
    rt_alarm& alarm = *due_.front();
    alarm.is_due = false;
    waiting_.splice(waiting_.end(), due_, alarm.place);
    disarm(alarm);
    if (starts_fetching(alarm)) continue;
    // Ringing may clear the alarm.
    std::shared_ptr<AsyncCall> call = alarm.call;
    current_call = call.get();
    if (session != nullptr) relabel_output(*session);
    lock.unlock();
    alarm.options.ring(alarm.options.context);
    current_call = outer_call;
    call.reset();
    has_finished = is_done();
    lock.lock();
  }
  if (session != nullptr) relabel_output(*session);
  return has_finished;
}

bool Loop::run_until(Instant deadline, const Condition& is_done) {
  if (is_done()) return true;
  Lock lock = Loop::lock();
  do {
    if (await_due(lock, deadline, Lending::blocked, [] { return false; }) && ring_due(lock, is_done))
      return true;
  } while (deadline == never || Clock::now() < deadline);
  lock.unlock();
  return is_done();
}

}  // namespace rt::client
