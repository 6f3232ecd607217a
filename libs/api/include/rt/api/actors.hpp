/// Objects that live in a process of their own.
#pragma once

#include <rt/api/functions.hpp>
#include <rt/api/options.hpp>
#include <rt/api/streams.hpp>

namespace rt {

template <class T>
class ActorWithOptions;

/// A handle to an actor. It can be copied and sent anywhere; an unnamed actor ends with its last handle.
template <class T>
class Actor {
 public:
  /// Calls from one process start in the order in which they were made.
  template <auto Method, class... Arguments>
  detail::ResultRef<Method> call(Arguments&&... arguments) const {
    if constexpr (detail::accepts<Method, Arguments...>) {
      return detail::submit<Method, T>(handle_.required(), nullptr, std::forward<Arguments>(arguments)...);
    } else {
      return {};
    }
  }

  /// As `call`, for a method whose first parameter is an `rt::Yield`.
  template <auto Method, class... Arguments>
  detail::StreamOf<Method> stream(Arguments&&... arguments) const {
    return detail::StreamOf<Method>(
        call<Method>(detail::YieldOf<Method>{}, std::forward<Arguments>(arguments)...));
  }

  /// Sets the `name`, `retries` or `timeout` of a call.
  ActorWithOptions<T> with(Options options) const { return {handle_, std::move(options)}; }

  /// Ready once the constructor has finished. The ref counts as a handle.
  Ref<void> ready() const { return detail::Access::make<Ref<void>>(detail::Handle(handle_)); }

  /// False for a handle that was never set.
  explicit operator bool() const { return handle_.get() != nullptr; }
  bool operator==(const Actor&) const = default;

  /// As `rt list actors` shows it.
  std::string id() const { return handle_.id(); }

 private:
  friend struct detail::Access;
  detail::Handle handle_;
};

template <class T>
class ActorWithOptions {
 public:
  ActorWithOptions(detail::Handle handle, Options options)
      : handle_(std::move(handle)), options_(std::move(options)) {}

  template <auto Method, class... Arguments>
  detail::ResultRef<Method> call(Arguments&&... arguments) const {
    if constexpr (detail::accepts<Method, Arguments...>) {
      const detail::PlainOptions options(options_, 0);
      return detail::submit<Method, T>(handle_.required(), &options, std::forward<Arguments>(arguments)...);
    } else {
      return {};
    }
  }

 private:
  detail::Handle handle_;
  Options options_;
};

/// Actors that started together, in order of rank.
template <class T>
class Group {
 public:
  Group() = default;
  explicit Group(std::vector<Actor<T>> members) : members_(std::move(members)) {}

  /// Calls every member with the same arguments.
  template <auto Method, class... Arguments>
  std::vector<detail::ResultRef<Method>> call(const Arguments&... arguments) const {
    std::vector<detail::ResultRef<Method>> results;
    results.reserve(size());
    for (const Actor<T>& member : members_) results.push_back(member.template call<Method>(arguments...));
    return results;
  }

  /// Ready once every member's constructor has finished.
  Ref<void> ready() const { return members_.empty() ? Ref<void>() : members_.front().ready(); }

  const std::vector<Actor<T>>& members() const { return members_; }
  size_t size() const { return members_.size(); }
  const Actor<T>& operator[](size_t rank) const {
    if (rank < size()) return members_[rank];
    throw InvalidArgument("a group of " + std::to_string(size()) + " has no rank " + std::to_string(rank));
  }
  auto begin() const { return members_.begin(); }
  auto end() const { return members_.end(); }

 private:
  std::vector<Actor<T>> members_;
};

template <class T>
struct Codec<Actor<T>> : detail::HandleCodec<Actor<T>> {};

template <class T>
struct Codec<Group<T>> {
  static void write(Writer& out, const Group<T>& group) { out.write(group.members()); }
  static Group<T> read(Reader& in) { return Group<T>(in.read<std::vector<Actor<T>>>()); }
};

/// Ends an actor at once, with no destructor and no restart. Its unfinished calls fail with `ActorDied`.
template <class T>
void kill(const Actor<T>& actor) {
  detail::check(rt_kill(detail::Access::handle(actor).required()));
}

template <class T>
void kill(const Group<T>& group) {
  for (const Actor<T>& member : group) rt::kill(member);
}

/// The living actor of that name, from this job or another. Throws `NotFound` or `TypeMismatch`.
template <class T>
Actor<T> find(const std::string& name) {
  rt_ref* actor = nullptr;
  detail::check(rt_find(name.c_str(), typeid(T).name(), &actor));
  return detail::Access::make<Actor<T>>(detail::Handle(actor));
}

/// Builds methods into this job that only other jobs call. Naming it anywhere is enough.
template <class T, auto... Methods>
void expose() {
  (static_cast<void>(&detail::Callable<T, Methods>::function), ...);
}

/// As `find`, but gives nothing where that throws `NotFound`.
template <class T>
std::optional<Actor<T>> try_find(const std::string& name) {
  rt_ref* actor = nullptr;
  const rt_status status = rt_find(name.c_str(), typeid(T).name(), &actor);
  if (status == RT_NOT_FOUND) return std::nullopt;
  detail::check(status);
  return detail::Access::make<Actor<T>>(detail::Handle(actor));
}

}  // namespace rt
