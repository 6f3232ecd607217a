/// The control store's decisions, with no clock, thread, socket or disk.
///
/// One commit is on its way to the disk at a time, and the changes made meanwhile form the next. Every
/// reply, to a read too, waits for the changes before it, so nobody learns what a crash could undo.
#pragma once

#include "base/limits.hpp"
#include "control/events.hpp"
#include "control/job_table.hpp"
#include "control/name_table.hpp"
#include "control/node_table.hpp"

namespace rt::control {

/// Tests lower these.
struct Bounds {
  /// Past either of these two, the jobs that ended first are forgotten.
  size_t ended_jobs = 1000;
  uint64_t stored_library_bytes = 4 * limits::gib;
  size_t running_jobs = 100'000;
  size_t nodes = 100'000;
  size_t names = 1'000'000;
  /// Of a job's arguments, this much is kept in the history.
  size_t argv_bytes = 16 * limits::kib;
};

/// `now_ms` is the date, which goes in the records and orders the history.
class Core {
 public:
  explicit Core(Bounds bounds = {}) : bounds_(bounds) {}

  /// Comes first. It raises the epoch and ends the jobs that were running. A new cluster gets `fresh_id`.
  void start(const Stored& stored, const std::string& fresh_id, Outbox& out);
  void step(int64_t now_ms, Event event, Outbox& out);

 private:
  /// Changes that go to the disk together, and what must wait until they are there.
  struct Group {
    Changes changes;
    std::vector<Reply> replies;
    std::vector<JobId> forgotten;
  };

  Answer on_request(int64_t now_ms, Describe& request) const;
  Answer on_request(int64_t now_ms, RegisterNode& request);
  Answer on_request(int64_t now_ms, ListNodes& request) const;
  Answer on_request(int64_t now_ms, AddJob& request);
  Answer on_request(int64_t now_ms, FinishJob& request);
  Answer on_request(int64_t now_ms, ListJobs& request) const;
  Answer on_request(int64_t now_ms, GetJob& request) const;
  Answer on_request(int64_t now_ms, DeleteJob& request);
  Answer on_request(int64_t now_ms, ClaimName& request);
  Answer on_request(int64_t now_ms, ReleaseName& request);
  Answer on_request(int64_t now_ms, FindName& request) const;
  void on_node_lost(int64_t now_ms, Owner owner);
  void on_committed(Outbox& out);

  void end_job(JobId job, JobOutcome outcome, TaskCounts tasks, int64_t ended_ms);
  void forget(JobId job);
  void trim_history(JobId just_ended);
  void advance(Outbox& out);

  Bounds bounds_;
  ClusterRecord cluster_;
  NodeTable nodes_;
  JobTable jobs_;
  NameTable names_;
  Group next_;
  std::optional<Group> in_flight_;
};

}  // namespace rt::control
