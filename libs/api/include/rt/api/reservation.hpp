#pragma once

#include <rt/api/options.hpp>
#include <rt/api/ref.hpp>

namespace rt {

/// How a reservation's bundles are laid over nodes. The strict ones fail where the others settle for less.
enum class Strategy : int32_t { pack = 0, spread = 1, strict_pack = 2, strict_spread = 3 };

/// Bundles that are held together, until the last copy of this handle and all that was placed in them are
/// gone.
class Reservation {
 public:
  /// Ready once every bundle is held. The ref counts as a handle.
  Ref<void> ready() const { return detail::Access::make<Ref<void>>(detail::Handle(handle_)); }

  /// For `Options::placement`. Work that is placed waits until the reservation is ready.
  Placement operator[](size_t bundle) const {
    return {detail::Access::make<Ref<void>>(detail::Handle(required())), bundle};
  }

  /// For a group: its members are dealt in turn over the first `count` bundles.
  Placement first(size_t count) const {
    if (count == 0) throw InvalidArgument("a group cannot be dealt over no bundles");
    return {(*this)[0].reservation, 0, count};
  }

  explicit operator bool() const { return handle_.get() != nullptr; }

  /// As `rt list groups` shows it.
  std::string id() const { return handle_.id(); }

 private:
  const detail::Handle& required() const {
    handle_.required();
    return handle_;
  }

  friend struct detail::Access;
  detail::Handle handle_;
};

template <>
struct Codec<Reservation> : detail::HandleCodec<Reservation> {};

/// Asks for all of `bundles` or none, and returns without waiting for them. Of the options, `name`, `labels`,
/// `node` and `detached` apply. Bundles that are lost with a node are placed again.
inline Reservation reserve(const std::vector<Resources>& bundles, Strategy strategy = Strategy::pack,
                           const Options& options = {}) {
  std::vector<detail::PlainResources> plain;
  std::vector<const rt_resources*> pointers;
  plain.reserve(bundles.size());
  pointers.reserve(bundles.size());
  for (const Resources& bundle : bundles) pointers.push_back(&plain.emplace_back(bundle, 0));
  const detail::PlainOptions rest(options, 0);
  rt_ref* ref = nullptr;
  detail::check(rt_reserve(pointers.data(), pointers.size(), static_cast<int32_t>(strategy), &rest, &ref));
  return detail::Access::make<Reservation>(detail::Handle(ref));
}

/// Throws `NotFound` or `TypeMismatch`.
inline Reservation find_reservation(const std::string& name) {
  rt_ref* ref = nullptr;
  detail::check(rt_find(name.c_str(), nullptr, &ref));
  return detail::Access::make<Reservation>(detail::Handle(ref));
}

/// Takes a reservation's name away, which is what keeps it when it has no handle.
inline void release(const Reservation& reservation) {
  detail::check(rt_kill(detail::Access::handle(reservation).required()));
}

}  // namespace rt
