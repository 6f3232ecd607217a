#pragma once

#include "actor.hpp"

namespace rt::node {

/// A request for one piece of a body.
struct ChunkRequest {
  ObjectId id;
  uint64_t transfer = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  /// The asker's place in the line of a broadcast. A node waits only on those before it, so none wait in a
  /// circle.
  uint64_t place = 0;
};

/// The bytes of a large value.
struct Storage {
  struct Transfer {
    uint64_t number = 0;
    Owner source;
    /// Unknown until the owner has named the source.
    std::optional<uint64_t> place;
    uint64_t requested_bytes = 0;
  };

  Object* object = nullptr;
  uint64_t size = 0;
  std::optional<uint64_t> offset;
  /// How much of the block has arrived.
  uint64_t filled_bytes = 0;
  /// Each pin is also a hold on the object. An unpinned block may be spilled or dropped.
  uint32_t pins = 0;
  bool awaits_room = false;
  /// Its spill file, or 0.
  uint64_t file = 0;
  std::optional<Transfer> transfer;
  std::vector<std::pair<Owner, ChunkRequest>> parked;
  /// Its owner no longer has it.
  bool is_gone = false;
  /// Why the last try to bring it in failed, until the loads that waited have been told.
  Fault failure;

  /// On its owner: who last began to fetch it, and so can pass it on to the next.
  Owner last_fetcher;
  uint64_t fetchers = 0;

  bool is_evictable = false;
  Links<Storage> by_age;

  bool is_resident() const { return offset && filled_bytes == size; }
  ipc::Block block() const { return {*offset, size}; }
};

/// The items of a streaming call that nobody has taken yet, or the takers who came early. It holds both.
struct Stream {
  std::deque<Object*> items;
  std::deque<Object*> takers;
  uint64_t produced = 0;
};

/// The name of an actor or a reservation, from the claim on. It holds the handle, so that a rival who is
/// told of it finds it alive even if its creator has died.
struct Naming {
  std::string name;
  /// Empty for a reservation.
  std::string class_name;
  bool get_if_exists = false;
  bool is_detached = false;
  WorkerId creator{};
  /// The creator's question, until it is answered.
  ipc::RequestId request = 0;
  bool is_won = false;
};

/// What is rare even among unusual objects.
struct Extras {
  /// Nodes that wait for the value.
  std::vector<Owner> wanters;
  /// Nodes that wait to learn where the actor or the parts are, each with the place that it knows to be gone.
  std::vector<std::pair<Owner, ObjectId>> seekers;
  std::optional<Naming> naming;
  std::optional<Stream> stream;
};

struct Object {
  /// What a small value of this node's does without.
  struct Unusual {
    /// Not 0 until its owner has confirmed, by this number, that this node holds it.
    uint64_t borrowing = 0;
    Object* body = nullptr;
    std::vector<Object*> contained;
    Task* lineage = nullptr;
    std::unique_ptr<Storage> storage;
    std::unique_ptr<Actor> actor;
    std::unique_ptr<Reservation> reservation;
    std::unique_ptr<Extras> extras;
  };

  ObjectId id;
  JobId job{};
  uint32_t holds = 0;
  SmallBytes<12> data;
  [[no_unique_address]] Few<WeakTask> dependents;
  /// Of `holds`, those of archived tasks.
  uint32_t lineage_holds = 0;
  [[no_unique_address]] Few<WorkerId> watchers;
  bool is_sealed = false;
  FaultKind fault = FaultKind::none;
  /// Of another node's object: its owner was asked for the value.
  bool is_wanted = false;
  /// The fault is an argument's, so its message already says so.
  bool is_inherited : 1 = false;
  /// Its fault has reached someone who could act on it.
  bool is_heard : 1 = false;
  Task* task = nullptr;
  Rare<Unusual> rare;

  /// For a large value, the object whose `storage` has it: this one, or else one that this holds. The result
  /// of a task that ran elsewhere has a body which that node owns, so the ordinary counting of holds frees
  /// it.
  Object* body() const { return rare->body; }
  Storage* storage() const { return rare->storage.get(); }
  Actor* actor() const { return rare->actor.get(); }
  Reservation* reservation() const { return rare->reservation.get(); }
  Extras* extras() const { return rare->extras.get(); }

  uint64_t size() const { return body() != nullptr ? body()->storage()->size : data.size(); }
  Extras& more() { return *(extras() ? rare->extras : rare.edit().extras = std::make_unique<Extras>()); }
  Naming* naming() const { return extras() && extras()->naming ? &*extras()->naming : nullptr; }
};

// With the tables' entries and the submitter's ref, a queued task stays within `limits::task_overhead_bytes`.
static_assert(sizeof(Task) + sizeof(Object) <= 312);

}  // namespace rt::node
