#pragma once

#include <rt/abi.h>

#include <compare>
#include <functional>
#include <rt/api/stream.hpp>
#include <string>
#include <utility>

namespace rt {
namespace detail {

/// One count on something that the runtime keeps while anyone holds it.
class Handle {
 public:
  Handle() = default;
  /// Takes over a count.
  explicit Handle(rt_ref* ref) : ref_(ref) {}
  Handle(const Handle& other) : ref_(other.ref_) {
    if (ref_ != nullptr) rt_ref_retain(ref_);
  }
  Handle(Handle&& other) noexcept : ref_(std::exchange(other.ref_, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(ref_, other.ref_);
    return *this;
  }
  ~Handle() {
    if (ref_ != nullptr) rt_ref_release(ref_);
  }

  rt_ref* get() const { return ref_; }
  rt_ref* required() const {
    if (ref_ == nullptr)
      throw InvalidArgument("this ref or handle is empty: it was never set, or was moved from");
    return ref_;
  }
  auto operator<=>(const Handle&) const = default;

  std::string id() const {
    const rt_id id = rt_ref_id(required());
    return std::to_string(id.node) + '.' + std::to_string(id.incarnation) + '.' +
           std::to_string(id.serial >> 32) + '.' + std::to_string(id.serial & 0xffffffff);
  }

 private:
  rt_ref* ref_ = nullptr;
};

/// Lets rt, and nobody else, see the handle inside a public type.
struct Access {
  template <class T>
  static const Handle& handle(const T& holder) {
    return holder.handle_;
  }
  template <class T>
  static T make(Handle&& handle) {
    T holder;
    holder.handle_ = std::move(handle);
    return holder;
  }
};

template <class T>
struct HandleCodec {
  static void write(Writer& out, const T& holder) {
    rt_ref* ref = Access::handle(holder).get();
    const rt_id id = ref != nullptr ? rt_ref_id(ref) : rt_id{};
    out.write_bytes(&id, sizeof id);
    if (ref != nullptr) rt_sink_contain(&out.sink(), ref);
  }
  static T read(Reader& in) {
    rt_id id{};
    in.read_bytes(&id, sizeof id);
    return Access::make<T>(Handle(id.serial != 0 ? rt_ref_adopt(id) : nullptr));
  }
};

}  // namespace detail

/// A value that exists or will. It is freed when its last ref, in any process, is gone.
template <class T>
class Ref {
 public:
  using Value = T;

  /// False for a ref that was never set.
  explicit operator bool() const { return handle_.get() != nullptr; }
  /// The order means nothing, and holds only within one process.
  auto operator<=>(const Ref&) const = default;

  /// As `rt list` shows it.
  std::string id() const { return handle_.id(); }

  /// The same ref without its value, so that refs of several types can be waited for together.
  Ref<void> ready() const { return detail::Access::make<Ref<void>>(detail::Handle(handle_)); }

 private:
  friend struct detail::Access;
  detail::Handle handle_;
};

template <class T>
struct Codec<Ref<T>> : detail::HandleCodec<Ref<T>> {};

}  // namespace rt

template <class T>
struct std::hash<rt::Ref<T>> {
  size_t operator()(const rt::Ref<T>& ref) const {
    return hash<rt_ref*>()(rt::detail::Access::handle(ref).get());
  }
};
