/// Functions that hand over their results one by one, while they run.
#pragma once

#include <rt/api/functions.hpp>
#include <rt/api/objects.hpp>

namespace rt {

/// The first parameter of a streaming function, which returns void. Call it on the function's own thread.
template <class T>
class Yield {
 public:
  using Item = T;

  /// Waits while the consumer is 16 items behind. Throws `Cancelled` if it has gone.
  void operator()(const T& item) const {
    detail::send_encoded([&](Writer& out) { detail::write_owned(out, item); }, rt_yield);
  }
};

/// The caller's end. It stays in the caller's process, and destroying it cancels the function.
template <class T>
class Stream {
 public:
  explicit Stream(Ref<void> call) : call_(std::move(call)) {}
  Stream(Stream&&) noexcept = default;
  Stream& operator=(Stream other) noexcept {
    std::swap(call_, other.call_);
    std::swap(next_, other.next_);
    return *this;
  }
  ~Stream() {
    if (call_) rt_cancel(detail::Access::handle(call_).get());
  }

  /// Waits for the next item, and gives nothing after the last. If the function failed, this throws its error
  /// once the earlier items have been taken. After a `Timeout`, the next call waits for the same item.
  std::optional<Ref<T>> next(std::optional<Seconds> timeout = {}) {
    rt_ref* item = detail::Access::handle(next_).get();
    if (item == nullptr) {
      detail::check(rt_next(detail::Access::handle(call_).required(), &item));
      next_ = detail::Access::make<Ref<T>>(detail::Handle(item));
    }
    const rt_status status = rt_wait(&item, 1, 1, 1, detail::to_timeout_ns(timeout));
    if (status == RT_NOT_FOUND) return std::nullopt;
    detail::check(status);
    return std::exchange(next_, {});
  }

 private:
  Ref<void> call_;
  Ref<T> next_;
};

namespace detail {

template <class T, class... Rest>
T first_of(List<T, Rest...>);

template <auto Function>
using YieldOf = std::decay_t<decltype(first_of(typename Signature<Function>::Parameters{}))>;

template <auto Function>
using StreamOf = Stream<typename YieldOf<Function>::Item>;

}  // namespace detail
}  // namespace rt
