/// Starting tasks and actors.
#pragma once

#include <algorithm>
#include <rt/api/actors.hpp>
#include <rt/api/constructors.hpp>
#include <rt/api/functions.hpp>
#include <rt/api/options.hpp>

namespace rt {
namespace detail {

template <auto Function>
constexpr bool check_task() {
  constexpr bool is_task = !std::is_member_pointer_v<decltype(Function)> && !OutcomeOf<Function>::is_deferred;
  static_assert(is_task,
                "rt: a method, and anything that returns rt::Later, is called on an actor with .call<>()");
  return is_task;
}

}  // namespace detail

/// What `rt::with` returns. It can be kept and used again.
class Launcher {
 public:
  explicit Launcher(Options options) : options_(std::move(options)) {}

  template <auto Function, class... Arguments>
  detail::ResultRef<Function> remote(Arguments&&... arguments) const {
    if constexpr (detail::check_task<Function>() && detail::accepts<Function, Arguments...>) {
      const detail::PlainOptions options(options_, 1);
      return detail::submit<Function, void>(nullptr, &options, std::forward<Arguments>(arguments)...);
    } else {
      return {};
    }
  }

  template <auto Function, class... Arguments>
  detail::StreamOf<Function> stream(Arguments&&... arguments) const {
    return detail::StreamOf<Function>(
        remote<Function>(detail::YieldOf<Function>{}, std::forward<Arguments>(arguments)...));
  }

  /// Throws `NameTaken` if the options have the name of a living actor.
  template <class T, class... Arguments>
  Actor<T> spawn(Arguments&&... arguments) const {
    return spawn_one<T>(0, std::forward<Arguments>(arguments)...);
  }

  /// The actor that has the options' name, which is started if there is none. Rivals all get the same one.
  template <class T, class... Arguments>
  Actor<T> get_or_spawn(Arguments&&... arguments) const {
    return spawn_one<T>(RT_SPAWN_GET_IF_EXISTS, std::forward<Arguments>(arguments)...);
  }

  /// Starts `size` actors, each with the options' resources: all of them, or none. A name becomes
  /// "name/rank".
  template <class T, class... Arguments>
  Group<T> spawn_group(int64_t size, Arguments&&... arguments) const {
    constexpr int64_t beyond_any_group = 1 << 20;
    std::vector<rt_ref*> refs(static_cast<size_t>(std::clamp<int64_t>(size, 0, beyond_any_group)));
    detail::construct<T>(detail::PlainOptions(options_, 0), size, RT_SPAWN_GROUP, refs.data(),
                         std::forward<Arguments>(arguments)...);
    std::vector<Actor<T>> members;
    members.reserve(refs.size());
    for (rt_ref* ref : refs) members.push_back(detail::Access::make<Actor<T>>(detail::Handle(ref)));
    return Group<T>(std::move(members));
  }

 private:
  template <class T, class... Arguments>
  Actor<T> spawn_one(uint32_t flags, Arguments&&... arguments) const {
    rt_ref* ref = nullptr;
    detail::construct<T>(detail::PlainOptions(options_, 0), 1, flags, &ref,
                         std::forward<Arguments>(arguments)...);
    return detail::Access::make<Actor<T>>(detail::Handle(ref));
  }

  Options options_;
};

inline Launcher with(Options options) { return Launcher(std::move(options)); }

/// Runs `Function(arguments...)` in a worker, once its `Ref` arguments have values and a CPU is free.
template <auto Function, class... Arguments>
detail::ResultRef<Function> remote(Arguments&&... arguments) {
  if constexpr (detail::check_task<Function>() && detail::accepts<Function, Arguments...>) {
    return detail::submit<Function, void>(nullptr, nullptr, std::forward<Arguments>(arguments)...);
  } else {
    return {};
  }
}

/// As `remote`, for a function whose first parameter is an `rt::Yield`.
template <auto Function, class... Arguments>
detail::StreamOf<Function> stream(Arguments&&... arguments) {
  return rt::with({}).stream<Function>(std::forward<Arguments>(arguments)...);
}

/// Constructs `T(arguments...)` in a new process, and returns without waiting for it.
template <class T, class... Arguments>
Actor<T> spawn(Arguments&&... arguments) {
  return rt::with({}).spawn<T>(std::forward<Arguments>(arguments)...);
}

template <class T, class... Arguments>
Group<T> spawn_group(int64_t size, Arguments&&... arguments) {
  return rt::with({}).spawn_group<T>(size, std::forward<Arguments>(arguments)...);
}

}  // namespace rt
