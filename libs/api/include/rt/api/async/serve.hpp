/// Runs a remote function or method that returns an `Async`.
#pragma once

#include <rt/api/async/combinators.hpp>
#include <rt/api/functions.hpp>

namespace rt::detail {

inline Awaited awaited_unwanted() { return {nullptr, RT_ALARM_UNWANTED, {}, 0}; }

template <class T>
Async<void> reply_when_ready(Async<T> outcome, rt_promise* promise) {
  try {
    const std::shared_ptr<ProgressOf<T>> progress = AsyncAccess::progress(outcome);
    if (!progress->is_done()) {
      Wait wait;
      wait.add(awaited(outcome));
      wait.add(awaited_unwanted());
      co_await std::move(wait);
      progress->cancel();
      co_await wait_for_each(Wait::For::any, outcome);
    }
    progress->throw_if_failed();
    fulfil(promise, [&]([[maybe_unused]] Writer& out) {
      if constexpr (!std::is_void_v<T>) write_stored(out, progress->value.value());
    });
  } catch (...) {
    reject_with_current_exception(promise);
  }
}

template <class T>
struct Outcome<Async<T>> {
  using Type = Stored<T>;
  static constexpr bool is_deferred = false;
  static constexpr bool is_async = true;

  /// The arguments move to the heap, where the runtime keeps them for as long as a coroutine may need them.
  template <class Self, auto Function, class... Arguments>
  static void start(const rt_call& call, std::tuple<Arguments...>&& arguments) {
    using Kept = std::tuple<Arguments...>;
    auto* kept = new Kept(std::move(arguments));
    const auto destroy = [](void* each) { delete static_cast<Kept*>(each); };
    rt_promise* promise = rt_begin_async(call.promise, kept, destroy, (borrows<Arguments>() || ...));
    const auto run = [&](auto&... argument) -> Async<T> {
      if constexpr (std::is_member_pointer_v<decltype(Function)>) {
        return (static_cast<Self*>(call.self)->*Function)(std::move(argument)...);
      } else {
        return Function(std::move(argument)...);
      }
    };
    try {
      reply_when_ready(std::apply(run, *kept), promise);
    } catch (...) {
      reject_with_current_exception(promise);
    }
  }
};

}  // namespace rt::detail
