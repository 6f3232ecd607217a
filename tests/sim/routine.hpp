/// Coroutines, so that a fake process reads like the real client and can be killed wherever it waits.
#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>
#include <variant>

namespace rt::sim {

/// Starts when it is awaited. Destroying it destroys all that it awaits.
///
/// GCC 12 miscompiles `co_await` in a condition, and destroys twice an aggregate that is built inside its
/// operand. So give each `co_await` a statement of its own, and name what it is passed.
template <class T = std::monostate>
class [[nodiscard]] Routine {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct Return : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle self) noexcept { return self.promise().caller; }
  };
  struct promise_type {
    Routine get_return_object() { return Routine(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    Return final_suspend() noexcept { return {}; }
    void return_value(T given) { value.emplace(std::move(given)); }
    void unhandled_exception() { error = std::current_exception(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::optional<T> value;
    std::exception_ptr error;
  };

  Routine(Routine&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Routine() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const { return handle_.done(); }
  Handle await_suspend(std::coroutine_handle<> caller) {
    handle_.promise().caller = caller;
    return handle_;
  }
  T await_resume() {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return std::move(*handle_.promise().value);
  }
  Handle handle() const { return handle_; }

 private:
  explicit Routine(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace rt::sim
