#pragma once

#include <set>

#include "base/id_map.hpp"
#include "base/job.hpp"
#include "node/config.hpp"
#include "object.hpp"

namespace rt::node {

struct Worker {
  enum class Role : uint8_t { driver, tasks, actor };
  enum class Phase : uint8_t {
    serving,
    /// Asked to exit, and killed at `deadline`.
    leaving,
    /// Being killed.
    doomed,
  };

  WorkerId id{};
  Job* job = nullptr;
  Role role = Role::tasks;
  Phase phase = Phase::serving;
  int pid = 0;
  /// When it is killed if it is leaving, or retired if it is idle and one too many.
  Instant deadline = never;
  /// Why it was killed, if it did wrong or took too much memory.
  std::string offence;
  bool is_killed_for_memory = false;
  /// Its work has been settled without it, or it talks nonsense.
  bool is_ignored = false;

  /// What it was set up for, which cannot change.
  Devices devices;
  std::vector<int32_t> cores;
  uint32_t threads = 1;

  std::optional<Grant> grant;
  Actor* actor = nullptr;

  /// It is sent nothing else until this is.
  Task* loading = nullptr;
  Line sent;
  size_t sent_bytes = 0;
  std::map<ipc::Ticket, Task*> deferred;
  ipc::Ticket next_ticket = 0;
  /// When the first of `sent` came to the front, which is about when it began.
  Instant front_since;
  uint32_t recalls_pending = 0;
  /// It has finished a task lately, so more may be sent ahead.
  bool is_brisk = false;
  /// The task that it was on at the last sweep.
  std::optional<ipc::Ticket> ticket_at_sweep;
  /// When to say that calls wait behind its stream, if that still waits for its reader then.
  Instant stream_notice_at = never;

  /// How many holds it has on each object.
  IdMap<uint32_t> holds;
  /// Bodies that it reads, by the Pin's request, or 0 for a constructor's. Null for a Pin that ended with
  /// none.
  std::multimap<ipc::RequestId, Object*> pins;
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
  /// The node of its driver and its log.
  Owner home;
  JobSpec spec;
  bool is_detached = false;
  /// Its home counts this node as a member. Nothing starts before, or the job could end without it.
  bool is_admitted = false;
  bool is_preparing = false;
  std::optional<JobSetting> setting;
  std::vector<WeakTask> awaiting_setting;
  /// 0 until it is prepared, and on other nodes than its home.
  WorkerId driver{};
  /// Of a task with no options.
  Demand* plain_demand = nullptr;
  std::optional<std::string> stop_reason;
  std::optional<JobOutcome> outcome;
  uint32_t processes = 0;
  uint32_t notices = 0;
  std::string last_notice;
  /// Of the nodes that have left it.
  TaskCounts members_counts;

  /// The nodes that this one has told of it.
  std::set<Owner> introduced;
  /// At its home: the nodes that have it, and how long its end waits for their last output.
  std::set<Owner> members;
  Instant farewell_deadline = never;
  bool has_dropped_output = false;

  JobId shown_id() const { return spec.part_of == JobId{} ? id : spec.part_of; }
};

}  // namespace rt::node
