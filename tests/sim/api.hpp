/// The job API as the client library speaks it. All that it sees goes past the oracle.
#pragma once

#include "oracle.hpp"
#include "process.hpp"

namespace rt::sim {

/// A value on its way into a message.
struct Packed {
  std::string bytes;
  std::optional<ipc::Block> block;
  /// The store had no room.
  Fault refusal;

  /// The refusal, if there was one.
  ipc::Value value() const;
};

/// Counts a block of the arena that a process uses.
class Pinned {
 public:
  Pinned(Process& process, uint64_t bytes) : process_(process), bytes_(bytes) {
    process.pinned_bytes += bytes;
  }
  Pinned(const Pinned&) = delete;
  ~Pinned() { process_.pinned_bytes -= bytes_; }

 private:
  Process& process_;
  uint64_t bytes_;
};

struct Got {
  /// `timeout` also if the wait itself ran out.
  Fault fault;
  Payload value;
  /// Those inside the value.
  Refs refs;
};

/// A task, a call or an actor, before it is sent.
struct Order {
  Fact fact;
  Refs dependencies;
  Refs contained;
  Ref actor;
  Ref reservation;
  uint32_t reserved_bundle = 0;
  int32_t priority = 0;
  bool spreads = false;
  bool stores_arguments = false;
};

struct Breed {
  ActorFact fact;
  uint32_t count = 1;
  /// Unless 0, the group is elastic.
  uint32_t least = 0;
  bool get_if_exists = false;
  bool keeps_arguments = false;
};

extern const Bundle no_resources;
extern const Bundle one_cpu;

std::vector<ObjectId> ids_of(const Refs& refs);
/// Gives the payload a nonce and a maker. A large one goes in the arena.
Routine<Packed> pack(Process& process, Payload payload, bool is_large);
/// Null if the store had no room.
Routine<Ref> put(Process& process, const Refs& contained, bool is_large);
Routine<Got> get(Process& process, Ref ref, Instant deadline = never);
/// For an actor or a reservation. False if it failed.
Routine<bool> await_ready(Process& process, Ref ref);
/// Brings a value that is ready into the process, without checking it against the oracle.
Routine<Got> load(Process& process, Ref ref);

/// Null if the store had no room for the arguments.
Routine<Ref> submit(Process& process, Order& order);
/// None if the store had no room, or the name was refused.
Routine<Refs> spawn(Process& process, Order& order, const Breed& breed);
Routine<Ref> find_actor(Process& process, const std::string& name);
/// The next item of a stream, whose position is `index`.
Ref next_item(Process& process, const Ref& stream, uint32_t index);

}  // namespace rt::sim
