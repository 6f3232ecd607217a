/// The two ends of a result that is pending in this process.
#pragma once

#include <rt/api/async/progress.hpp>
#include <rt/api/objects.hpp>

namespace rt {
namespace detail {

template <class T>
class Coroutine;
struct AsyncAccess;

}  // namespace detail

/// What a coroutine returns, or a `Promise` gives. Copies share the result. The work runs on if all are gone.
template <class T = void>
class Async {
  static_assert(!std::is_reference_v<T>, "rt: an Async holds a value, never a reference");

 public:
  using Value = T;
  using promise_type = detail::Coroutine<T>;

  Async() = default;
  /// False for one that was never set.
  explicit operator bool() const { return progress_ != nullptr; }
  /// It has a value or a failure. Asking runs no coroutine: poll with `rt::get` and a timeout.
  bool is_ready() const { return required()->is_done(); }

 private:
  friend struct detail::AsyncAccess;
  using Shared = std::shared_ptr<detail::ProgressOf<T>>;

  explicit Async(Shared progress) : progress_(std::move(progress)) {}
  const Shared& required() const {
    if (!progress_) throw InvalidArgument("this rt::Async is empty: it was never set, or was moved from");
    return progress_;
  }

  Shared progress_;
};

namespace detail {

struct AsyncAccess {
  template <class T>
  static const std::shared_ptr<ProgressOf<T>>& progress(const Async<T>& async) {
    return async.required();
  }
  template <class T>
  static Async<T> make(std::shared_ptr<ProgressOf<T>> progress) {
    return Async<T>(std::move(progress));
  }
};

/// A container claims to be copyable whatever it holds.
template <class T>
inline constexpr bool can_copy = std::is_copy_constructible_v<T>;
template <class T>
inline constexpr bool can_copy<std::vector<T>> = can_copy<T>;
template <class... Parts>
inline constexpr bool can_copy<std::tuple<Parts...>> = (can_copy<Parts> && ...);  // NOLINT(misc-redundant-*)

/// The outcome of one that is ready. It is moved out if it cannot be copied, or if nobody else could read it.
template <class T>
T take(const Async<T>& async) {
  const auto& progress = AsyncAccess::progress(async);
  progress->throw_if_failed();
  if constexpr (!std::is_void_v<T>) {
    if (!progress->value)
      throw InvalidArgument("the value of this rt::Async cannot be copied, and has been taken");
    if constexpr (can_copy<T>) {
      if (progress.use_count() > 1) return *progress->value;
    }
    T value = std::move(*progress->value);
    progress->value.reset();
    return value;
  }
}

}  // namespace detail

/// Completes an `Async` from any thread. The first outcome counts, and setting another returns false. If the
/// last copy goes before there is one, the `Async` fails.
template <class T = void>
class Promise {
 public:
  Async<T> async() const { return detail::AsyncAccess::make(required()); }

  bool set_value(detail::Filled<T> value) const
    requires(!std::is_void_v<T>)
  {
    const auto progress = required();
    if (!progress->claim()) return false;
    std::exception_ptr failure;
    try {
      progress->value.emplace(std::move(value));
    } catch (...) {
      failure = std::current_exception();
    }
    progress->publish(std::move(failure));
    return true;
  }
  bool set_value() const
    requires std::is_void_v<T>
  {
    const auto progress = required();
    return progress->claim() && (progress->publish(nullptr), true);
  }
  bool set_exception(std::exception_ptr failure) const {
    if (!failure) throw InvalidArgument("set_exception needs an exception, and was given a null pointer");
    return std::shared_ptr(required())->fail(std::move(failure));
  }

  /// Cancelling fails the `Async` at once. With a handler, it calls that instead, once and on the canceller's
  /// thread, and the `Async` waits for an outcome: so work that uses the waiter's memory can stop first. Set
  /// it before handing out the `Async`.
  void on_cancel(std::function<void()> handler) const { required()->on_cancel(std::move(handler)); }

 private:
  struct Keeper {
    std::shared_ptr<detail::ProgressOf<T>> progress =
        std::make_shared<detail::ProgressOf<T>>(detail::Progress::Of::promise);
    ~Keeper() {
      if (!progress->is_done())
        progress->fail(std::make_exception_ptr(Error("an rt::Promise was destroyed with no value")));
    }
  };

  const std::shared_ptr<detail::ProgressOf<T>>& required() const {
    if (!keeper_) throw InvalidArgument("this rt::Promise was moved from");
    return keeper_->progress;
  }

  std::shared_ptr<Keeper> keeper_ = std::make_shared<Keeper>();
};

/// Waits from ordinary code, and runs the calling thread's coroutines meanwhile. After a `Timeout` the work
/// goes on.
template <class T>
T get(Async<T> async, std::optional<Seconds> timeout = {}) {
  detail::Progress& progress = *detail::AsyncAccess::progress(async);
  if (!progress.is_done()) {
    const detail::Waiter waiter(
        progress, [](void*) {}, nullptr);
    const auto is_done = [](void* context) -> int {
      return static_cast<detail::Progress*>(context)->is_done();
    };
    detail::check(rt_run_alarms(is_done, &progress, detail::to_timeout_ns(timeout)));
  }
  return detail::take(async);
}

/// A coroutine cancels what it awaits, and that `co_await` throws `Cancelled`. A promise fails with it.
template <class T>
void cancel(const Async<T>& async) {
  detail::AsyncAccess::progress(async)->cancel();
}

/// In a method that returns an `Async`: from here on, the actor may start other calls whenever this one waits
/// in `co_await`. Elsewhere it does nothing.
inline void allow_reentry() { rt_allow_reentry(); }

}  // namespace rt
