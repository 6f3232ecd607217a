/// The objects that this process holds. Its raylet counts the process once, however many refs it has.
#pragma once

#include <rt/abi.h>

#include <atomic>

#include "base/bytes.hpp"
#include "base/failure.hpp"
#include "base/id_map.hpp"
#include "base/small_bytes.hpp"

struct alignas(16) rt_ref {
  enum class State : uint8_t { unasked, watched, ready };

  /// A small value, or a fault's message. First, since it is read in place and must be aligned.
  rt::SmallBytes<20> value;
  /// Drops to zero only under the session's lock, so that a lookup never revives a dying entry.
  std::atomic<uint32_t> count{1};
  /// The value and the next two are written before this becomes `ready`, and never after.
  std::atomic<State> state{State::unasked};
  rt::FaultKind fault = rt::FaultKind::none;
  /// The value is large, and is read in the arena under a lease.
  bool is_stored = false;
  rt::ObjectId id;

  bool is_ready() const { return state.load(std::memory_order_acquire) == State::ready; }
};

namespace rt::client {

class RefTable {
 public:
  rt_ref* add(ObjectId id) {
    rt_ref* ref = pool_.take();
    ref->id = id;
    return by_id_[id] = ref;
  }
  rt_ref* find(ObjectId id) const { return by_id_.get(id); }
  void remove(rt_ref* ref) {
    by_id_.erase(ref->id);
    pool_.give_back(ref);
  }

 private:
  Pool<rt_ref> pool_;
  IdMap<rt_ref*> by_id_;
};

struct ReleaseRef {
  void operator()(rt_ref* ref) const { rt_ref_release(ref); }
};
/// Must not be destroyed under the session's lock.
using OwnedRef = std::unique_ptr<rt_ref, ReleaseRef>;

}  // namespace rt::client
