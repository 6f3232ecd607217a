/// Waiting for several things, and for time. Each takes refs and asyncs alike, and starts waiting at once.
#pragma once

#include <rt/api/async/coroutine.hpp>

namespace rt {

/// A `Ref` or an `Async`.
template <class T>
concept Awaitable = std::is_same_v<T, Ref<typename T::Value>> || std::is_same_v<T, Async<typename T::Value>>;

namespace detail {

template <class T>
using VectorOf = std::conditional_t<std::is_void_v<T>, void, std::vector<Filled<T>>>;

template <class Source>
Wait wait_for(Wait::For goal, const std::vector<Source>& sources) {
  Wait wait(goal);
  for (const Source& source : sources) wait.add(awaited(source));
  return wait;
}

template <class... Sources>
Wait wait_for_each(Wait::For goal, const Sources&... sources) {
  Wait wait(goal);
  (wait.add(awaited(sources)), ...);
  return wait;
}

template <class Source>
Async<Filled<typename Source::Value>> filled(Source source) {
  if constexpr (std::is_void_v<typename Source::Value>) {
    co_await std::move(source);
    co_return std::monostate();
  } else {
    co_return co_await std::move(source);
  }
}

template <class... Values>
Async<std::tuple<Values...>> gather(Async<Values>... parts) {
  const size_t failed = co_await wait_for_each(Wait::For::all_or_failure, parts...);
  size_t index = 0;
  ((index++ == failed ? AsyncAccess::progress(parts)->throw_if_failed() : void()), ...);
  co_return std::tuple<Values...>(take(parts)...);
}

template <class T>
bool is_ready(const Async<T>& async) {
  return async.is_ready();
}
template <class T>
bool is_ready(const Ref<T>& ref) {
  return rt_is_ready(Access::handle(ref).required()) != 0;
}

inline Async<size_t> first_to_end(Wait wait) { co_return co_await std::move(wait); }

}  // namespace detail

/// The values in order, or nothing if they are void. It fails as soon as any has, and the rest run on.
template <Awaitable Source>
Async<detail::VectorOf<typename Source::Value>> when_all(std::vector<Source> sources) {
  const size_t failed = co_await detail::wait_for(detail::Wait::For::all_or_failure, sources);
  if (failed < sources.size()) rt::get(sources[failed]);
  if constexpr (!std::is_void_v<typename Source::Value>) {
    std::vector<typename Source::Value> values;
    values.reserve(sources.size());
    for (Source& source : sources) values.push_back(co_await std::move(source));
    co_return values;
  }
}

/// The same as a tuple, in which a `std::monostate` stands for void.
template <Awaitable... Sources>
Async<std::tuple<detail::Filled<typename Sources::Value>...>> when_all(Sources... sources) {
  return detail::gather(detail::filled(std::move(sources))...);
}

/// The index of the first to have a value or a failure. The rest run on.
template <Awaitable Source>
Async<size_t> when_any(const std::vector<Source>& sources) {
  if (sources.empty())
    throw InvalidArgument("rt::when_any needs something to wait for, and the vector is empty");
  return detail::first_to_end(detail::wait_for(detail::Wait::For::any, sources));
}

template <Awaitable First, Awaitable... Rest>
Async<size_t> when_any(const First& first, const Rest&... rest) {
  return detail::first_to_end(detail::wait_for_each(detail::Wait::For::any, first, rest...));
}

inline Async<void> sleep_for(Seconds delay) { co_await detail::wait_for_each(detail::Wait::For::any, delay); }

/// Fails with `Timeout` unless `source` is ready in time. That runs on.
template <Awaitable Source>
Async<typename Source::Value> with_timeout(Source source, Seconds timeout) {
  co_await detail::wait_for_each(detail::Wait::For::any, source, timeout);
  if (!detail::is_ready(source)) {
    char text[64];
    std::snprintf(text, sizeof text, "what was awaited is not ready after %g s", timeout.count);
    throw Timeout(text);
  }
  co_return co_await std::move(source);
}

/// Cancelling what this returns leaves `source` running, for the others that wait for it.
template <Awaitable Source>
Async<typename Source::Value> shielded(Source source) {
  detail::ValueWait<Source> wait(std::move(source));
  wait.shield();
  co_return co_await std::move(wait);
}

/// As for a vector of refs.
template <class T>
auto get(std::vector<Async<T>> asyncs, std::optional<Seconds> timeout = {}) {
  return rt::get(rt::when_all(std::move(asyncs)), timeout);
}

}  // namespace rt
