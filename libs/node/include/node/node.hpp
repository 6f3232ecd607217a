/// A raylet's decisions. It has no clock, thread, socket or global: events come in with the time, and effects
/// go out through the outbox. Call `step` after each batch of events and at `next_deadline`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "node/config.hpp"
#include "node/listing.hpp"
#include "node/outbox.hpp"

namespace rt::node {

struct State;

struct ExitCause {
  /// As a shell would report it: 128 plus the signal, if one ended the process.
  int code = 0;
  bool by_signal = false;
  /// Such as "was killed by SIGSEGV".
  std::string summary;
  /// A backtrace, or why the process gave up.
  std::string last_words;
  /// The worker never began this task or any later one.
  ipc::Ticket first_unclaimed = 0;
};

/// How much of the host's memory one worker and its descendants use.
struct WorkerMemory {
  WorkerId worker{};
  uint64_t bytes = 0;
};

/// What a node holds, for tests that look for leaks. At rest, with no job running, all but `peers` is zero.
struct Census {
  size_t objects = 0;
  size_t tasks = 0;
  size_t workers = 0;
  size_t jobs = 0;
  size_t spill_files = 0;
  uint64_t store_bytes = 0;
  uint64_t lineage_bytes = 0;
  /// Letters that a peer has not acknowledged, or that this node has not yet acted on.
  size_t letters = 0;
  size_t peers = 0;
};

struct Status {
  Bundle total;
  Bundle free;
  uint64_t store_used_bytes = 0;
  uint64_t store_bytes = 0;
  uint64_t spilled_bytes = 0;
  /// Of objects, to other nodes.
  uint64_t sent_bytes = 0;
  uint32_t workers = 0;
  /// Such as "12 tasks of 1 CPU".
  std::vector<std::string> pending;
  /// Of the CPUs that are granted, those that are held and not used.
  Amount overhead_cpus = 0;
  control::talk::Usage usage;
};

class Node {
 public:
  /// It starts with a link to the control store, which has just registered it.
  explicit Node(Config config);
  ~Node();

  /// Starts a job whose home and driver are here.
  void on_job(Instant now, JobId job, JobSpec spec);
  void on_job_prepared(Instant now, JobId job, JobSetting setting);
  /// Sends opaque log records to the job's home. Past a bound on what is unsent they are dropped, with a
  /// notice.
  void on_output(Instant now, JobId job, std::string records);
  /// Asks the driver to end, and kills it if it does not.
  void on_stop_job(Instant now, JobId job, const std::string& reason);

  void on_worker_started(WorkerId worker, int pid);
  /// `message` must be aligned to 16. A worker that sends nonsense is killed.
  void on_message(Instant now, WorkerId worker, Bytes message);
  /// Kills a worker that can no longer be understood.
  void on_worker_broken(WorkerId worker, const std::string& reason);
  /// The tickets from `first` up to the recall's end were taken back.
  void on_recalled(Instant now, const Recall& recall, ipc::Ticket first);
  /// Comes after the worker's last message.
  void on_worker_exit(Instant now, WorkerId worker, const ExitCause& cause);

  /// The host is near its memory limit, as `situation` says. The node kills one worker, unless one is dying.
  void on_memory_pressure(Instant now, const std::string& situation, const std::vector<WorkerMemory>& usage);

  /// Call it when the link to the control store is lost, and when a new one is ready for questions.
  void on_control_link(Instant now, bool is_up);
  void on_control_answer(Instant now, uint64_t ticket, control::talk::Answer answer);

  /// False if the bytes are malformed, and the link that brought them should close.
  bool on_frame(Instant now, std::string_view bytes);
  /// `cause` says what failed, for a notice if the peer stays out of reach.
  void on_link_lost(Instant now, Owner peer, const std::string& cause);

  /// `error` is empty on success.
  void on_disk_done(Instant now, uint64_t file, const std::string& error);

  /// Starts what can start, and handles what is overdue.
  void step(Instant now);
  /// At the latest, the next heartbeat.
  Instant next_deadline() const;

  Outbox& outbox();
  /// Negative while results overdraw the store.
  int64_t store_free_bytes() const;
  Status status() const;
  Census census() const;
  /// Recounts the holds on every object and the grants of every resource. Says what is wrong, or nothing.
  std::string audit() const;
  Page list(const Query& query) const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace rt::node
