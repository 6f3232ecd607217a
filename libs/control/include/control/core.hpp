/// The control store's decisions, with no clock, thread, socket or disk.
///
/// One commit is on its way to the disk at a time, and the changes made meanwhile form the next. A reply, to
/// a read too, waits for the changes before it, so nobody learns what a crash could undo. Heartbeats and the
/// questions about where nodes and room are overtake the others, unless they would reveal such a change.
#pragma once

#include <memory>

#include "base/limits.hpp"
#include "control/events.hpp"

namespace rt::control {

/// While any node lives, the core wants a step at least this often.
inline constexpr Duration tick_interval = 500ms;
/// A longer gap between steps means that the control store itself stood still. No node is blamed for that
/// time.
inline constexpr Duration longest_gap = 1s;

/// Tests lower these.
struct Bounds {
  /// Past either of these two, the jobs that ended first are forgotten.
  size_t ended_jobs = 1000;
  uint64_t stored_library_bytes = 4 * limits::gib;
  /// Queued and detached ones included.
  size_t running_jobs = 100'000;
  /// The user's `--max-running-jobs`: further jobs wait in the queue. 0 is no limit.
  size_t admitted_jobs = 0;
  size_t nodes = 100'000;
  /// Past this, the nodes that died first are forgotten.
  size_t dead_nodes = 1000;
  size_t names = 1'000'000;
  /// Of a job's arguments, this much is kept in the history.
  size_t argv_bytes = 16 * limits::kib;
  /// A cluster of up to this many nodes is searched whole for room.
  size_t searched_nodes = 512;
};

struct State;

/// Deadlines use `now` alone. `date_ms` goes in the records and orders the history.
class Core {
 public:
  explicit Core(Bounds bounds = {});
  Core(Core&& other) noexcept;
  Core& operator=(Core&& other) noexcept;
  ~Core();

  /// Comes first, and raises the epoch. A new cluster gets `fresh_id`. Live nodes get a fresh timeout.
  void start(Instant now, int64_t date_ms, const Stored& stored, const std::string& fresh_id, Outbox& out);
  void step(Instant now, int64_t date_ms, Event event, Outbox& out);
  /// When a Tick is due, or `never`. Any step may change it.
  Instant next_deadline() const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace rt::control
