/// Storing values, and waiting for them.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <rt/api/codec.hpp>
#include <rt/api/options.hpp>
#include <rt/api/ref.hpp>

namespace rt {
namespace detail {

inline int64_t to_timeout_ns(std::optional<Seconds> timeout) {
  constexpr double forever_seconds = 1e9;
  if (!timeout || timeout->count > forever_seconds) return -1;
  return timeout->count > 0 ? static_cast<int64_t>(timeout->count * 1e9) : 0;
}

/// One timeout for a call that waits several times.
class Patience {
 public:
  explicit Patience(std::optional<Seconds> timeout) : all_ns_(to_timeout_ns(timeout)) {
    if (all_ns_ >= 0) start_ = std::chrono::steady_clock::now();
  }
  int64_t all_ns() const { return all_ns_; }
  int64_t left_ns() const {
    if (all_ns_ < 0) return all_ns_;
    return std::max<int64_t>(
        0, all_ns_ - std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count());
  }

 private:
  int64_t all_ns_;
  std::chrono::steady_clock::time_point start_;
};

/// The bytes of a ready ref, which stay in memory while this lives.
class Opened {
 public:
  Opened(rt_ref* ref, const Patience& patience) { check(rt_open(ref, patience.left_ns(), &bytes_, &lease_)); }
  Opened(const Opened&) = delete;
  ~Opened() {
    if (lease_ != 0) rt_close(lease_);
  }
  Reader reader() const { return Reader(bytes_); }

 private:
  rt_bytes bytes_{};
  uint64_t lease_ = 0;
};

inline rt_ref* await(const Handle& handle, const Patience& patience) {
  rt_ref* ref = handle.required();
  check(rt_wait(&ref, 1, 1, 0, patience.all_ns()));
  return ref;
}

/// A view's hold on its object.
struct Viewed {
  Viewed(const Handle& held, const Patience& patience)
      : handle(held), opened(await(held, patience), patience) {}
  Handle handle;
  Opened opened;
};

template <class T>
std::vector<rt_ref*> plain_refs(const std::vector<Ref<T>>& refs) {
  std::vector<rt_ref*> plain;
  plain.reserve(refs.size());
  for (const Ref<T>& ref : refs) plain.push_back(Access::handle(ref).required());
  return plain;
}

}  // namespace detail

/// Stores a copy of `value` once, for any number of tasks to read.
template <class T>
Ref<detail::Stored<const T>> put(const T& value) {
  rt_ref* ref = nullptr;
  detail::send_encoded([&](Writer& out) { detail::write_stored(out, value); },
                       [&](rt_source source) { return rt_put(source, &ref); });
  return detail::Access::make<Ref<detail::Stored<const T>>>(detail::Handle(ref));
}

/// Waits for a value and returns a copy, or throws why there is none. After a `Timeout` the task runs on.
template <class T>
T get(const Ref<T>& ref, std::optional<Seconds> timeout = {}) {
  const detail::Patience patience(timeout);
  const detail::Opened opened(detail::await(detail::Access::handle(ref), patience), patience);
  if constexpr (!std::is_void_v<T>) return opened.reader().read<T>();
}

/// Returns the values in order. Throws as soon as any has failed, without waiting for the rest.
template <class T>
auto get(const std::vector<Ref<T>>& refs, std::optional<Seconds> timeout = {}) {
  const std::vector<rt_ref*> plain = detail::plain_refs(refs);
  const detail::Patience patience(timeout);
  detail::check(rt_wait(plain.data(), plain.size(), plain.size(), 1, patience.all_ns()));
  if constexpr (!std::is_void_v<T>) {
    std::vector<T> values;
    values.reserve(plain.size());
    for (rt_ref* ref : plain) values.push_back(detail::Opened(ref, patience).reader().read<T>());
    return values;
  }
}

template <class T>
auto get(std::initializer_list<Ref<T>> refs, std::optional<Seconds> timeout = {}) {
  return rt::get(std::vector<Ref<T>>(refs), timeout);
}

template <class T, size_t N>
auto get(const std::array<Ref<T>, N>& refs, std::optional<Seconds> timeout = {}) {
  return rt::get(std::vector<Ref<T>>(refs.begin(), refs.end()), timeout);
}

/// A stored vector or string, read in place. It keeps the object alive, and in memory.
template <class T>
class View {
 public:
  View() = default;
  View(std::shared_ptr<const void> keeper, std::span<const T> items)
      : keeper_(std::move(keeper)), items_(items) {}

  const T* data() const { return items_.data(); }
  size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  const T& operator[](size_t index) const { return items_[index]; }
  /// Valid while this view lives.
  std::span<const T> span() const { return items_; }

 private:
  std::shared_ptr<const void> keeper_;
  std::span<const T> items_;
};

/// Waits as `get` does, and copies nothing.
template <class Items>
View<typename Items::value_type> view(const Ref<Items>& ref, std::optional<Seconds> timeout = {}) {
  static_assert(detail::FlatRun<Items>,
                "rt::view reads a string, or a vector of numbers or of plain structs of them");
  const auto viewed =
      std::make_shared<const detail::Viewed>(detail::Access::handle(ref), detail::Patience(timeout));
  Reader in = viewed->opened.reader();
  return {viewed, detail::read_run<typename Items::value_type>(in)};
}

/// Both lists keep the order of the refs that were given.
template <class T>
struct WaitResult {
  std::vector<Ref<T>> ready;
  std::vector<Ref<T>> pending;
};

/// Waits until `count` refs have a value or a failure. `ready` has exactly that many, or fewer after a
/// timeout.
template <class T>
WaitResult<T> wait(const std::vector<Ref<T>>& refs, size_t count = 1, std::optional<Seconds> timeout = {}) {
  const std::vector<rt_ref*> plain = detail::plain_refs(refs);
  const rt_status status = rt_wait(plain.data(), plain.size(), count, 0, detail::to_timeout_ns(timeout));
  if (status != RT_TIMEOUT) detail::check(status);
  WaitResult<T> result;
  for (size_t i = 0; i < refs.size(); ++i) {
    (result.ready.size() < count && rt_is_ready(plain[i]) ? result.ready : result.pending).push_back(refs[i]);
  }
  return result;
}

template <class T>
WaitResult<T> wait(std::initializer_list<Ref<T>> refs, size_t count = 1,
                   std::optional<Seconds> timeout = {}) {
  return rt::wait(std::vector<Ref<T>>(refs), count, timeout);
}

/// Calls `callback()` once `ref` has a value or a failure. A process's callbacks run one at a time on a
/// thread of rt's, and must not throw.
template <class T, class Callback>
void on_ready(const Ref<T>& ref, Callback callback) {
  auto owned = std::make_unique<Callback>(std::move(callback));
  const auto run = [](void* context) noexcept {
    (*std::unique_ptr<Callback>(static_cast<Callback*>(context)))();
  };
  detail::check(rt_on_ready(detail::Access::handle(ref).required(), run, owned.get()));
  static_cast<void>(owned.release());
}

/// Makes an unfinished ref fail with `Cancelled`. A running task is killed; a running method runs on,
/// unheard, unless it is a coroutine, which is cancelled in turn.
template <class T>
void cancel(const Ref<T>& ref) {
  detail::check(rt_cancel(detail::Access::handle(ref).required()));
}

}  // namespace rt
