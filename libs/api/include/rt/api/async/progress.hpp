/// What an `Async` shares with the coroutine or the promise behind it.
#pragma once

#include <atomic>
#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <rt/api/errors.hpp>
#include <utility>
#include <variant>
#include <vector>

namespace rt::detail {

struct ClearAlarm {
  void operator()(rt_alarm* alarm) const { rt_alarm_clear(alarm); }
};
using Alarm = std::unique_ptr<rt_alarm, ClearAlarm>;

inline Alarm set_alarm(rt_alarm_options options) {
  options.size = sizeof options;
  rt_alarm* alarm = nullptr;
  check(rt_alarm_set(&options, &alarm));
  return Alarm(alarm);
}

/// Differs between the threads that are alive.
inline const void* thread_mark() {
  static thread_local const char mark = 0;
  return &mark;
}

inline Cancelled cancellation() { return Cancelled("an rt::Async was cancelled"); }

/// Any thread may use it. It never runs a waiter's code: it triggers alarms, which ring on their own threads.
class Progress {
 public:
  enum class Of : uint8_t { coroutine, promise };

  explicit Progress(Of of)
      : owner_(of == Of::coroutine ? thread_mark() : nullptr), is_heard_(of == Of::promise) {}
  Progress(const Progress&) = delete;
  ~Progress() {
    if (failure_ && !is_heard_) report_unheard();
  }

  bool is_done() const { return is_done_.load(std::memory_order_acquire); }
  bool has_failed() const { return is_done() && failure_; }
  void hear() { is_heard_.store(true, std::memory_order_relaxed); }
  void throw_if_failed() {
    hear();
    if (failure_) std::rethrow_exception(failure_);
  }

  /// True for the one caller that may then write the outcome, and must `publish` it.
  bool claim() { return !is_claimed_.exchange(true); }
  void publish(std::exception_ptr failure) {
    std::function<void()> unused;
    const std::lock_guard lock(mutex_);
    failure_ = std::move(failure);
    is_done_.store(true, std::memory_order_release);
    unused.swap(on_cancel_);
    for (rt_alarm* waiter : std::exchange(waiters_, {})) rt_alarm_trigger(waiter);
  }
  bool fail(std::exception_ptr failure) { return claim() && (publish(std::move(failure)), true); }

  /// The kind of alarm with which the calling thread waits for it.
  int32_t alarm_kind() const { return owner_ == thread_mark() ? RT_ALARM_TRIGGER : RT_ALARM_OUTSIDE; }
  void add_waiter(rt_alarm* alarm) {
    const std::lock_guard lock(mutex_);
    is_done() ? rt_alarm_trigger(alarm) : waiters_.push_back(alarm);
  }
  void remove_waiter(rt_alarm* alarm) {
    const std::lock_guard lock(mutex_);
    std::erase(waiters_, alarm);
  }

  void cancel() {
    std::unique_lock lock(mutex_);
    if (is_done() || std::exchange(is_cancel_due_, true)) return;
    if (owner_ != nullptr) return cancel_alarm_ != nullptr ? rt_alarm_trigger(cancel_alarm_) : void();
    const std::function<void()> handler = std::exchange(on_cancel_, nullptr);
    lock.unlock();
    handler ? handler() : static_cast<void>(fail(std::make_exception_ptr(cancellation())));
  }
  /// Of a promise.
  void on_cancel(std::function<void()> handler) {
    const std::lock_guard lock(mutex_);
    if (!is_done()) on_cancel_.swap(handler);
  }
  /// Of a coroutine: the alarm of its present wait, or null.
  void cancel_through(rt_alarm* alarm) {
    const std::lock_guard lock(mutex_);
    cancel_alarm_ = alarm;
    if (alarm != nullptr && is_cancel_due_) rt_alarm_trigger(alarm);
  }
  /// Of a coroutine: true once for each request.
  bool take_cancel() {
    const std::lock_guard lock(mutex_);
    return std::exchange(is_cancel_due_, false);
  }

  /// Of a coroutine.
  void orphan() {
    hear();
    fail(std::make_exception_ptr(Cancelled("the thread that started this coroutine ended before it did")));
  }

 private:
  void report_unheard() const {
    const auto report = [](const char* text) {
      std::fprintf(stderr, "rt: a coroutine failed, and nothing read its rt::Async: %s\n", text);
    };
    try {
      std::rethrow_exception(failure_);
    } catch (const Cancelled&) {
      return;
    } catch (const std::exception& error) {
      report(error.what());
    } catch (...) {
      report("it threw something other than a std::exception");
    }
  }

  /// Null for a promise.
  const void* owner_;
  std::atomic<bool> is_heard_;
  std::atomic<bool> is_claimed_ = false;
  std::atomic<bool> is_done_ = false;
  std::exception_ptr failure_;

  std::mutex mutex_;
  std::vector<rt_alarm*> waiters_;
  bool is_cancel_due_ = false;
  rt_alarm* cancel_alarm_ = nullptr;
  std::function<void()> on_cancel_;
};

/// What stands for a `T` in a tuple or an optional.
template <class T>
using Filled = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class T>
struct ProgressOf : Progress {
  using Progress::Progress;
  std::optional<Filled<T>> value;
};

/// An alarm that a `Progress` triggers when it is done.
class Waiter {
 public:
  Waiter(Progress& progress, void (*ring)(void*), void* context)
      : progress_(progress),
        alarm_(set_alarm({0, progress.alarm_kind(), nullptr, 0, ring, nullptr, context})) {
    progress.add_waiter(alarm_.get());
  }
  Waiter(Waiter&&) = default;
  ~Waiter() {
    if (alarm_) progress_.remove_waiter(alarm_.get());
  }

 private:
  Progress& progress_;
  Alarm alarm_;
};

}  // namespace rt::detail
