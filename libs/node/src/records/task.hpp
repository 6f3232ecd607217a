#pragma once

#include "../containers.hpp"
#include "../supply.hpp"
#include "base/small_bytes.hpp"
#include "ipc/messages.hpp"

namespace rt::node {

struct Actor;
struct Demand;
struct Gang;
struct Job;
struct Object;
struct Peer;
struct Tally;
struct Task;
struct Worker;

struct Function {
  ipc::FunctionKey key = 0;
  uint64_t signature = 0;
  std::string name;
  /// A moving average. Nothing is sent ahead of a function that has not been timed.
  Duration usual_run_time = Duration::max();
  /// Saves a search for all but a job's first task.
  JobId latest_job{};
  Tally* latest_tally = nullptr;
};

/// When and where a task ran. One that never did has no pid, and begins when it ends.
struct Stint {
  Instant began;
  Duration run_time{};
  int pid = 0;
  /// Unset for this node.
  NodeId node{};
};

/// The greater starts first. Depth comes next to priority so that a tree of tasks unwinds before it widens.
struct Level {
  int32_t job_priority = 0;
  int32_t priority = 0;
  uint32_t depth = 0;
  auto operator<=>(const Level&) const = default;
};

/// A task that may have been freed since, and its slot used again.
struct WeakTask {
  Task* task = nullptr;
  uint64_t sequence = 0;
  Task* get() const;
};

/// How a guest's stay ended, for the node that sent it.
enum class Verdict : uint8_t {
  /// Its value or fault is final.
  done,
  /// Its worker died, so it may be tried again.
  crashed,
  /// It never began.
  refused,
};

/// Anything that waits for arguments, resources or its turn.
struct Task {
  enum class Kind : uint8_t {
    function,
    method,
    /// Kept while its actor may have to be constructed again.
    constructor,
    /// Gets the bundles of an actor or a group.
    gang,
    reservation,
  };
  enum class Phase : uint8_t {
    /// For arguments, or behind a call that does.
    waiting,
    /// For resources, or for the actor.
    queued,
    /// It has a worker, and its stored arguments are on their way into the arena.
    loading,
    sent,
    /// Its method has returned and will reply later.
    deferred,
    /// Another node has it; or, for a gang or a reservation, other nodes are being asked.
    forwarded,
    /// It has finished, and is kept as its result's lineage.
    archived,
  };

  /// A guest is run here for the node that owns it.
  struct Guest {
    Owner owner;
    uint64_t errand = 0;
    ObjectId id;
    /// It waits a while for its turn, where another is refused unless it starts at once.
    bool insists = false;
    bool may_retry = false;
    Verdict verdict = Verdict::done;
  };

  /// What a plain local task does without.
  struct Unusual {
    std::string custom_name;
    Duration timeout{};
    Instant deadline = never;
    /// Refs inside the arguments.
    Few<Object*> contained;
    /// The bodies of its stored arguments, while a worker has it.
    Few<Object*> pinned;
    /// The attempt that its worker did not survive.
    std::optional<Stint> cut_short;
    Gang* gang = nullptr;
    /// Not held: the reservation that it asks for, or the result that it is the lineage of.
    Object* subject = nullptr;
    /// What it counts against the bound on lineage, while it is archived.
    uint64_t archived_bytes = 0;

    /// Where it was forwarded to, and the number under which.
    Peer* executor = nullptr;
    uint64_t errand = 0;
    std::optional<Guest> guest;

    /// Of a streaming call: the items of this attempt, how many it may make, and the Yield that waits for
    /// more.
    uint64_t yielded = 0;
    uint64_t allowance = 0;
    ipc::RequestId parked_yield = 0;
  };

  /// Rises with each task, and is 0 in a free slot, which tells a stale pointer from a good one.
  uint64_t sequence = 0;
  Kind kind = Kind::function;
  Phase phase = Phase::waiting;
  /// A blocked worker waits for it.
  bool wanted = false;
  bool arguments_are_stored = false;
  /// A method that sets none takes its actor's, which may not be known until it is sent.
  bool has_own_retries = true;
  /// It was offered to the node of its arguments or of its turn, and now goes wherever there is room.
  bool has_had_first_choice = false;
  /// It runs again to make a lost result, and was counted the first time.
  bool is_rebuild = false;
  uint32_t unresolved = 0;
  Level level;
  /// Null once the outcome is decided, though a cancelled task may still be running.
  Object* result = nullptr;
  /// Not to be used once the outcome is decided. Null for a guest call.
  Job* job = nullptr;
  Function* function = nullptr;
  Demand* demand = nullptr;
  /// The actor of a method or a constructor.
  Actor* actor = nullptr;

  SmallBytes<20> arguments;
  [[no_unique_address]] Few<Object*> dependencies;
  /// A short hash of the argument that came last.
  uint32_t last_resolved = 0;
  /// The actor that it calls, or the reservation that it is placed in.
  Object* anchor = nullptr;

  int32_t retries = 0;
  uint32_t attempt = 0;
  Instant queued_at;

  /// The process that made the call, on whichever node.
  uint64_t caller = 0;
  /// Null once that process has gone.
  Worker* submitter = nullptr;
  uint32_t charge = 0;
  uint32_t sent_bytes = 0;
  Worker* worker = nullptr;
  ipc::Ticket ticket = 0;

  /// In a demand's line, an actor's, a worker's, or the archive.
  Links<Task> in_line;
  Links<Task> of_submitter;
  Rare<Unusual> rare;

  /// Null for a task of this node's own.
  const Guest* guest() const { return rare->guest ? &*rare->guest : nullptr; }
  Guest* guest() { return rare->guest ? &*rare.edit().guest : nullptr; }
  const std::string& name() const { return rare->custom_name.empty() ? function->name : rare->custom_name; }
  WeakTask weak() { return {this, sequence}; }
};

inline Task* WeakTask::get() const { return task->sequence == sequence ? task : nullptr; }

using Line = Chain<Task, &Task::in_line>;

/// Resources that were taken from a supply.
struct Grant {
  Demand* demand = nullptr;
  const Bundle* bundle = nullptr;
  Devices devices;
  /// Empty unless the work is pinned.
  std::vector<int32_t> cores;
  bool is_lent = false;
};

}  // namespace rt::node
