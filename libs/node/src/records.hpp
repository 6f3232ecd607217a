/// What a node knows of its objects, tasks, actors, workers and jobs.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "base/hash_map.hpp"
#include "base/job.hpp"
#include "containers.hpp"
#include "ipc/messages.hpp"
#include "node/config.hpp"
#include "supply.hpp"

namespace rt::node {

struct Actor;
struct Demand;
struct Gang;
struct Job;
struct Object;
struct Worker;

struct Function {
  ipc::FunctionKey key = 0;
  uint64_t signature = 0;
  std::string name;
  /// A moving average. Nothing is sent ahead of a function that has not been timed.
  Duration usual_run_time = Duration::max();
};

/// The greater starts first. Depth comes next to priority so that a tree of tasks unwinds before it widens.
struct Level {
  int32_t priority = 0;
  uint32_t depth = 0;
  auto operator<=>(const Level&) const = default;
};

/// Anything that waits for arguments, resources or its turn.
struct Task {
  enum class Kind : uint8_t {
    function,
    method,
    /// Kept while its actor may restart.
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
    sent,
    /// Its method has returned and will reply later.
    deferred,
  };

  /// Rises with each task, and is 0 in a free slot, which tells a stale pointer from a good one.
  uint64_t sequence = 0;
  Kind kind = Kind::function;
  Phase phase = Phase::waiting;
  /// A blocked worker waits for it.
  bool wanted = false;
  bool arguments_are_stored = false;
  uint32_t unresolved = 0;
  Level level;
  /// Null once the outcome is decided, though a cancelled task may still be running.
  Object* result = nullptr;
  /// Not to be used once the outcome is decided.
  Job* job = nullptr;
  Function* function = nullptr;
  Demand* demand = nullptr;
  /// The actor of a method or a constructor.
  Actor* actor = nullptr;
  Gang* gang = nullptr;

  SmallBytes arguments;
  Few<Object*> dependencies;
  /// Held and not read: refs inside the arguments, the actor, the reservation.
  Few<Object*> kept;

  int32_t retries = 0;
  uint32_t attempt = 0;
  Duration timeout{};
  Instant deadline = never;
  Instant queued_at;
  std::string custom_name;

  WorkerId caller{};
  /// Null once that process has gone.
  Worker* submitter = nullptr;
  uint64_t charge = 0;
  Worker* worker = nullptr;
  ipc::Ticket ticket = 0;
  size_t sent_bytes = 0;

  /// In a demand's line, an actor's, or a worker's.
  Links<Task> in_line;
  Links<Task> of_submitter;

  const std::string& name() const { return custom_name.empty() ? function->name : custom_name; }
};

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

struct Reservation {
  std::vector<Bundle> bundles;
  ipc::Strategy strategy = ipc::Strategy::pack;
  /// One for each bundle, once they are held.
  std::vector<Grant> grants;
  std::vector<Supply> supplies;
};

/// Actors that start together. A lone actor is a gang of one.
struct Gang {
  /// Null where a member has ended.
  std::vector<Actor*> members;
  /// Null once the bundles are held.
  Task* request = nullptr;
  uint32_t unconstructed = 0;
  uint32_t living = 0;
  /// Why it did not start, for members that arrive after it failed.
  Fault failure;
};

struct Actor {
  enum class Phase : uint8_t { pending, constructing, awaiting_group, alive, dead };

  Object* handle = nullptr;
  Phase phase = Phase::pending;
  /// Not to be used once the actor is dead.
  Job* job = nullptr;
  Function* type = nullptr;
  Bundle bundle;
  std::string name;
  /// While it has its name, the name holds its handle.
  bool has_name = false;
  bool get_if_exists = false;
  WorkerId creator{};
  /// The creator's question about the name, until it is answered.
  ipc::RequestId request = 0;

  ipc::ActorSetup setup;
  bool keeps_arguments = false;
  int32_t restarts_left = 0;
  uint32_t restarts = 0;
  int32_t call_retries = 0;
  Duration call_timeout{};

  /// Null once all its members have been constructed.
  std::shared_ptr<Gang> gang;
  Task* constructor = nullptr;
  Worker* worker = nullptr;
  /// For each caller whose first call lacks an argument, that call and those behind it.
  std::map<WorkerId, Line> held_back;
  Line ready;
  Fault death;
};

struct Object {
  struct Dependent {
    Task* task;
    uint64_t sequence;
  };

  ObjectId id;
  JobId job{};
  uint32_t holds = 0;
  bool is_sealed = false;
  FaultKind fault = FaultKind::none;
  /// The fault is an argument's, so its message already says so.
  bool is_inherited = false;
  SmallBytes data;
  std::optional<ipc::Block> block;
  std::vector<Object*> contained;
  Few<Dependent> dependents;
  Few<WorkerId> watchers;

  Task* task = nullptr;
  std::unique_ptr<Actor> actor;
  std::unique_ptr<Reservation> reservation;

  ipc::Value value() const { return {fault, data.view(), block}; }
  uint64_t size() const { return block ? block->size : data.size(); }
};

struct Worker {
  enum class Role : uint8_t { driver, tasks, actor };
  enum class Phase : uint8_t {
    serving,
    /// Asked to exit, and killed at `deadline`.
    leaving,
    /// Being killed. Whatever it still says is ignored.
    doomed,
  };
  struct Held {
    Object* object;
    uint32_t count;
  };

  WorkerId id{};
  Job* job = nullptr;
  Role role = Role::tasks;
  Phase phase = Phase::serving;
  int pid = 0;
  /// When it is killed if it is leaving, or retired if it is idle and one too many.
  Instant deadline = never;
  /// Why it was killed, if it did wrong.
  std::string offence;

  /// What it was set up for, which cannot change.
  Devices devices;
  std::vector<int32_t> cores;
  uint32_t threads = 1;

  std::optional<Grant> grant;
  Actor* actor = nullptr;

  Line sent;
  size_t sent_bytes = 0;
  std::map<ipc::Ticket, Task*> deferred;
  ipc::Ticket next_ticket = 0;
  uint32_t recalls_pending = 0;
  /// It has finished a task lately, so more may be sent ahead.
  bool is_brisk = false;
  /// The task that it was on at the last sweep.
  std::optional<ipc::Ticket> ticket_at_sweep;

  HashMap<ObjectId, Held> holds;
  /// Sizes by offset.
  std::map<uint64_t, uint64_t> unsealed_blocks;
  Chain<Task, &Task::of_submitter> submitted;
  uint64_t unreturned_credit = 0;
  /// The group whose Spawn messages are arriving.
  std::shared_ptr<Gang> assembling;

  std::optional<ipc::Blocked> blocked;
  /// Ready and Credit messages sent.
  uint64_t told = 0;
  /// Unsealed objects that it asked for. Not kept for a driver.
  HashSet<ObjectId> watching;
};

struct Job {
  JobId id{};
  JobSpec spec;
  WorkerId driver{};
  /// Of a task with no options.
  Demand* plain_demand = nullptr;
  std::optional<std::string> stop_reason;
  /// Set when the driver has exited.
  std::optional<JobOutcome> outcome;
  uint32_t processes = 0;
  uint32_t notices = 0;
  TaskCounts counts;
};

}  // namespace rt::node
