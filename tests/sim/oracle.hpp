/// Knows what every object should be and what has gone wrong so far, and judges what the programs see.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "ipc/messages.hpp"
#include "payload.hpp"
#include "timeline.hpp"

namespace rt::sim {

class Process;
struct World;

/// What a program asked for under one id, and what became of it.
struct Fact {
  enum class Kind : uint8_t { put, task, call, item, actor, reservation };
  /// What the function does. The number is also its key.
  enum class Body : uint8_t { brief = 1, leaf, nested, stream, constructor, method, branch };

  Kind kind = Kind::task;
  Body body = Body::leaf;
  /// How many more levels of tasks it may start.
  uint8_t depth = 0;
  bool is_large = false;
  /// In its arguments or its value.
  bool has_refs = false;
  bool throws = false;
  bool is_deferred = false;
  /// No node of the scenario could run it.
  bool is_impossible = false;
  /// Some node of the scenario could not.
  bool is_choosy = false;
  JobId job{};
  uint32_t items = 0;
  int32_t retries = 0;
  uint64_t seed = 0;
  uint64_t answer = 0;
  Duration work{};
  Duration timeout{};
  const Bundle* bundle = nullptr;
  Labels labels;
  /// Its failure may be that of any of these.
  std::vector<ObjectId> needs;

  /// For a call: its actor, and its place among the calls of its process.
  ObjectId actor;
  uint64_t caller = 0;
  uint64_t order = 0;

  uint32_t losses_at_birth = 0;
  uint32_t starts = 0;
  /// How often a fault ended a process that ran it.
  uint32_t interruptions = 0;
  /// A bit for each FaultKind that something done to it explains.
  uint32_t excuses = 0;
  Instant first_start = never;
  /// Of the first value that anybody saw.
  uint64_t nonce = 0;
  Owner made_on;

  void excuse(FaultKind kind) { excuses |= 1U << static_cast<int>(kind); }
};

struct ActorFact {
  int32_t restarts = 0;
  bool saves = false;
  std::string name;
  bool is_detached = false;
  /// Itself included. Empty for a lone actor.
  std::vector<ObjectId> group;
  /// It is a spare of an elastic group, or nobody wants the other members any more.
  bool may_serve_alone = false;

  bool is_constructed = false;
  /// The process of its latest life on a live node.
  uint64_t pid = 0;
  uint64_t first_server = 0;
  /// By caller: the latest call that has ever begun, and the latest in this life.
  std::map<uint64_t, std::pair<uint64_t, uint64_t>> latest_calls;
  /// The call whose result showed each count.
  std::map<uint64_t, ObjectId> counts_seen;
};

class Oracle {
 public:
  explicit Oracle(World& world) : world_(world) {}

  Fact& add(const Process& creator, ObjectId id, Fact fact);
  Fact& fact(ObjectId id);
  ActorFact& actor(ObjectId id) { return actors_[id]; }

  // What the faults did.
  void on_node_gone(Owner owner);
  void on_drain() { ++drains_; }
  void on_job_started(JobId job, Owner home) { homes_[job] = home; }
  /// Returns when that was first said.
  Instant on_job_over(JobId job);
  void on_interrupted(Process& process, bool for_memory);
  /// A store was too full or a disk refused a write, so that any value may fail to find room.
  void on_shortage(FaultKind kind) { shortages_ |= 1U << static_cast<int>(kind); }

  // What the programs saw. Each throws a Violation if it breaks a promise.
  void on_start(Process& process, ObjectId id, const ipc::Run& run);
  void on_restored(const Process& process, ObjectId actor, uint64_t count);
  void on_value(const Process& process, ObjectId id, const Payload& value, bool is_argument);
  void on_fault(const Process& process, ObjectId id, FaultKind kind, std::string_view message);
  void on_no_room(const Process& process, FaultKind kind, std::string_view message);
  /// `holder` is empty if nobody had the name. `earlier` is what `holder_of` said before the question.
  void on_name_resolved(const Process& process, const std::string& name, ObjectId earlier, ObjectId holder);

  ObjectId holder_of(const std::string& name) const;
  bool is_gone(Owner owner) const { return gone_.contains(owner); }
  uint32_t losses() const { return gone_.size(); }
  bool is_over(JobId job) const;
  /// Its node was declared dead or its job has ended, so nothing is promised to it.
  bool is_doomed(const Process& process) const;

  uint64_t values_seen = 0;
  uint64_t faults_seen = 0;
  uint64_t tasks_started = 0;
  uint64_t calls_started = 0;
  uint64_t actors_started = 0;

 private:
  void check_call(const Process& process, ObjectId id, Fact& call);
  bool explains(ObjectId id, FaultKind kind, std::set<ObjectId>& visited);
  bool explains_alone(ObjectId id, const Fact& fact, FaultKind kind);
  bool may_be_dead(ObjectId actor);
  bool may_be_lost(ObjectId id, const Fact& fact);

  World& world_;
  /// A node-based map, since programs keep references across waits.
  std::unordered_map<ObjectId, Fact, IdHash> facts_;
  std::unordered_map<ObjectId, ActorFact, IdHash> actors_;
  std::map<std::string, ObjectId> names_;
  std::set<Owner> gone_;
  std::map<JobId, Owner> homes_;
  std::map<JobId, Instant> ended_jobs_;
  uint32_t shortages_ = 0;
  uint32_t drains_ = 0;
};

}  // namespace rt::sim
