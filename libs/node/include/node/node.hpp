/// A raylet's decisions. It has no clock, thread, socket or global: events come in with the time, and effects
/// go out through the outbox. Call `step` after each batch of events and at `next_deadline`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "node/config.hpp"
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

/// Who has a name, according to the control store.
struct NameHolder {
  ObjectId actor;
  std::string class_name;
};

struct Status {
  Bundle total;
  Bundle free;
  uint64_t store_used_bytes = 0;
  uint64_t store_bytes = 0;
  uint32_t workers = 0;
  /// Such as "12 tasks of 1 CPU".
  std::vector<std::string> pending;
};

enum class Listing : uint8_t { tasks, actors, groups, objects };

/// Column names and values.
using Row = std::vector<std::pair<const char*, std::variant<std::string, int64_t, double>>>;

class Node {
 public:
  explicit Node(Config config);
  ~Node();

  void on_job(Instant now, JobId job, JobSpec spec);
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

  /// `holder` is empty if the control store refused the claim.
  void on_name_claimed(Instant now, const ClaimName& claim, const std::optional<NameHolder>& holder);
  void on_name_found(Instant now, const FindName& question, const std::optional<NameHolder>& holder);

  /// Starts what can start, and handles what is overdue.
  void step(Instant now);
  /// `never` when the node is at rest.
  Instant next_deadline() const;

  Outbox& outbox();
  /// Negative while results overdraw the store.
  int64_t store_free_bytes() const;
  Status status() const;
  /// What is live first, then recent history. Job 0 stands for all jobs.
  std::vector<Row> list(Listing kind, JobId job, size_t limit) const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace rt::node
