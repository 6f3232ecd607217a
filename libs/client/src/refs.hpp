/// The objects that this process holds. Its raylet counts the process once, however many refs it has.
#pragma once

#include <rt/abi.h>

#include <atomic>

#include "base/bytes.hpp"
#include "base/failure.hpp"
#include "base/hash_map.hpp"
#include "base/pool.hpp"

struct rt_ref {
  enum class State : uint8_t { unasked, watched, ready };

  /// Drops to zero only under the session's lock, so that a lookup never revives a dying entry.
  std::atomic<uint32_t> count{1};
  /// What follows `id` is written before this becomes `ready`, and never after.
  std::atomic<State> state{State::unasked};
  rt::ObjectId id;
  rt::FaultKind fault = rt::FaultKind::none;
  /// The value is large, and is read in the arena under a lease.
  bool is_stored = false;
  /// A small value, or a fault's message.
  rt::SmallBytes value;

  bool is_ready() const { return state.load(std::memory_order_acquire) == State::ready; }
};

namespace rt::client {

class RefTable {
 public:
  rt_ref* add(ObjectId id) {
    rt_ref* ref = pool_.take();
    ref->id = id;
    by_id_.emplace(id, ref);
    return ref;
  }
  rt_ref* find(ObjectId id) const {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : found->second;
  }
  void remove(rt_ref* ref) {
    by_id_.erase(ref->id);
    pool_.give_back(ref);
  }

 private:
  Pool<rt_ref> pool_;
  HashMap<ObjectId, rt_ref*> by_id_;
};

struct ReleaseRef {
  void operator()(rt_ref* ref) const { rt_ref_release(ref); }
};
/// Must not be destroyed under the session's lock.
using OwnedRef = std::unique_ptr<rt_ref, ReleaseRef>;

}  // namespace rt::client
