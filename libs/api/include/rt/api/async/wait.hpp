/// One suspension of a coroutine, for one thing or several.
#pragma once

#include <coroutine>
#include <rt/api/async/async.hpp>

namespace rt::detail {

/// A `Progress`, or else what an alarm of `kind` waits for.
struct Awaited {
  std::shared_ptr<Progress> progress;
  int32_t kind = RT_ALARM_TRIGGER;
  Handle ref;
  int64_t delay_ns = 0;

  bool has_failed() const {
    return progress ? progress->has_failed() : ref.get() != nullptr && rt_has_failed(ref.get()) != 0;
  }
};

template <class T>
Awaited awaited(const Async<T>& async) {
  return {AsyncAccess::progress(async), RT_ALARM_TRIGGER, {}, 0};
}

template <class T>
Awaited awaited(const Ref<T>& ref, int32_t kind = RT_ALARM_READY) {
  Access::handle(ref).required();
  return {nullptr, kind, Access::handle(ref), 0};
}

inline Awaited awaited(Seconds delay) {
  const int64_t delay_ns = to_timeout_ns(delay);
  return {nullptr, delay_ns < 0 ? RT_ALARM_OUTSIDE : RT_ALARM_DELAY, {}, delay_ns};
}

/// Awaiting it gives the index of what ended the wait, or the count of all if they all succeeded.
///
/// When its coroutine is cancelled, it cancels all that it waits for. It still waits for each `Async` among
/// them to end, since that may be using the coroutine's variables.
class Wait {
 public:
  enum class For : uint8_t { any, all_or_failure };

  explicit Wait(For goal = For::any) : goal_(goal) {}
  /// Only before it is awaited.
  Wait(Wait&&) = default;

  void add(Awaited what) { parts_.push_back({std::move(what), this, {}, {}}); }
  /// A cancellation leaves alone what it waits for, and ends the wait at once.
  void shield() { is_shielded_ = true; }
  void belong_to(Progress& coroutine) { coroutine_ = &coroutine; }

  bool await_ready() {
    left_ = deciding_ = parts_.size();
    for (size_t index = 0; index < parts_.size(); ++index) {
      Progress* progress = parts_[index].what.progress.get();
      if (progress != nullptr) progress->hear();
      if (progress != nullptr && progress->is_done() && left_ > 0) count(index);
    }
    return left_ == 0;
  }

  void await_suspend(std::coroutine_handle<> suspended) {
    suspended_ = suspended;
    for (Part& part : parts_) {
      if (part.is_over) continue;
      part.wait = this;
      if (const Awaited& what = part.what; what.progress) {
        part.waiter.emplace(*what.progress, on_ring, &part);
      } else {
        part.alarm = set_alarm({0, what.kind, what.ref.get(), what.delay_ns, on_ring, nullptr, &part});
      }
    }
    cancel_alarm_ = set_alarm({0, RT_ALARM_TRIGGER, nullptr, 0, on_cancel, on_orphaned, this});
    coroutine_->cancel_through(cancel_alarm_.get());
  }

  size_t await_resume() {
    // A large value stays in memory while its alarm lives, and is about to be read.
    for (Part& part : parts_) {
      if (part.what.kind != RT_ALARM_VALUE) part.withdraw();
      part.what.progress.reset();
    }
    if (cancel_alarm_) coroutine_->cancel_through(nullptr);
    cancel_alarm_.reset();
    if (coroutine_->take_cancel() || is_cancelled_) throw cancellation();
    return deciding_;
  }

 protected:
  void let_go() { parts_.clear(); }

 private:
  struct Part {
    Awaited what;
    Wait* wait;
    Alarm alarm;
    std::optional<Waiter> waiter;
    bool is_over = false;

    void withdraw() {
      alarm.reset();
      waiter.reset();
    }
  };

  void count(size_t index) {
    parts_[index].is_over = true;
    --left_;
    if (is_cancelled_ || (goal_ == For::all_or_failure && !parts_[index].what.has_failed())) return;
    deciding_ = index;
    left_ = 0;
  }

  static void on_ring(void* context) {
    Part& part = *static_cast<Part*>(context);
    Wait& wait = *part.wait;
    if (part.what.kind != RT_ALARM_VALUE) part.withdraw();
    // A cancellation whose alarm has yet to ring must still reach the other parts.
    if (wait.coroutine_->take_cancel()) wait.is_cancelled_ = true;
    wait.count(static_cast<size_t>(&part - wait.parts_.data()));
    if (wait.left_ == 0) wait.suspended_.resume();
  }

  static void on_cancel(void* context) {
    Wait& wait = *static_cast<Wait*>(context);
    wait.coroutine_->take_cancel();
    wait.is_cancelled_ = true;
    for (size_t index = 0; index < wait.parts_.size(); ++index) {
      Part& part = wait.parts_[index];
      if (part.is_over) continue;
      if (part.what.progress && !wait.is_shielded_) {
        part.what.progress->cancel();
        continue;
      }
      if (part.what.ref.get() != nullptr && !wait.is_shielded_) rt_cancel(part.what.ref.get());
      part.withdraw();
      wait.count(index);
    }
    if (wait.left_ == 0) wait.suspended_.resume();
  }

  static void on_orphaned(void* context) { static_cast<Wait*>(context)->coroutine_->orphan(); }

  For goal_;
  bool is_shielded_ = false;
  bool is_cancelled_ = false;
  std::vector<Part> parts_;
  size_t left_ = 0;
  size_t deciding_ = 0;
  Progress* coroutine_ = nullptr;
  std::coroutine_handle<> suspended_;
  Alarm cancel_alarm_;
};

/// Awaiting it gives the value of a `Ref` or an `Async`.
template <class Source>
class ValueWait : public Wait {
 public:
  explicit ValueWait(Source source) : source_(std::move(source)) {
    if constexpr (std::is_same_v<Source, Ref<typename Source::Value>>) {
      add(awaited(source_, RT_ALARM_VALUE));
    } else {
      add(awaited(source_));
    }
  }

  typename Source::Value await_resume() {
    struct Finally {
      ValueWait& wait;
      ~Finally() { wait.let_go(); }
    } const finally{*this};
    Wait::await_resume();
    return rt::get(std::move(source_));
  }

 private:
  Source source_;
};

}  // namespace rt::detail
