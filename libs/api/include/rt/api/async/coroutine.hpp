/// What the compiler needs to make a coroutine of a function that returns an `Async`.
#pragma once

#include <rt/api/async/wait.hpp>

namespace rt::detail {

/// A coroutine starts at once, unless a long recursion has used up much of the stack. Then it starts from the
/// thread's loop.
class Start {
 public:
  explicit Start(Progress& coroutine) : coroutine_(coroutine) {}

  static bool await_ready() { return rt_stack_is_low() == 0; }
  void await_suspend(std::coroutine_handle<> suspended) {
    suspended_ = suspended;
    const auto ring = [](void* self) { static_cast<Start*>(self)->suspended_.resume(); };
    const auto orphan = [](void* self) { static_cast<Start*>(self)->coroutine_.orphan(); };
    alarm_ = set_alarm({0, RT_ALARM_TRIGGER, nullptr, 0, ring, orphan, this});
    rt_alarm_trigger(alarm_.get());
  }
  void await_resume() { alarm_.reset(); }

 private:
  Progress& coroutine_;
  std::coroutine_handle<> suspended_;
  Alarm alarm_;
};

/// Publishes the outcome once the frame has gone, so that no destructor of it runs beside a waiter.
struct Finish {
  static bool await_ready() noexcept { return false; }
  template <class Promise>
  static void await_suspend(std::coroutine_handle<Promise> ended) noexcept {
    const std::shared_ptr<Progress> progress = std::move(ended.promise().progress);
    std::exception_ptr failure = std::move(ended.promise().failure);
    ended.destroy();
    if (progress->claim()) progress->publish(std::move(failure));
  }
  static void await_resume() noexcept {}
};

template <class T>
class CoroutineBase {
 public:
  Async<T> get_return_object() { return AsyncAccess::make(progress); }
  Start initial_suspend() { return Start(*progress); }
  Finish final_suspend() noexcept { return {}; }
  void unhandled_exception() { failure = std::current_exception(); }

  template <class Operand>
  auto await_transform(Operand&& operand) {
    using Plain = std::remove_cvref_t<Operand>;
    if constexpr (std::is_base_of_v<Wait, Plain>) {
      return own(std::forward<Operand>(operand));
    } else if constexpr (requires {
                           typename Plain::Value;
                           awaited(operand);
                         }) {
      return own(ValueWait<Plain>(std::forward<Operand>(operand)));
    } else {
      static_assert(never<Plain>,
                    "rt: co_await takes an rt::Ref or an rt::Async. Join several with rt::when_all, and "
                    "adapt anything else with an rt::Promise");
      return std::suspend_never();
    }
  }

  std::shared_ptr<ProgressOf<T>> progress = std::make_shared<ProgressOf<T>>(Progress::Of::coroutine);
  std::exception_ptr failure;

 private:
  template <class Kind>
  Kind own(Kind wait) {
    wait.belong_to(*progress);
    return wait;
  }
};

/// Its constructor keeps the compiler from initialising it, as an aggregate, from the coroutine's arguments.
template <class T>
class Coroutine : public CoroutineBase<T> {
 public:
  Coroutine() = default;
  void return_value(T value) { this->progress->value.emplace(std::move(value)); }
};

template <>
class Coroutine<void> : public CoroutineBase<void> {
 public:
  Coroutine() = default;
  void return_void() {}
};

}  // namespace rt::detail
