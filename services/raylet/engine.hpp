/// The node's core, joined to real rings and processes. All of it runs on the hot thread.
#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "base/hash_map.hpp"
#include "ipc/board.hpp"
#include "link.hpp"
#include "node/node.hpp"
#include "staff.hpp"

namespace rt::raylet {

/// The effects that need the control store or a job's log.
class JobEffects {
 public:
  virtual void run(const node::ClaimName& claim) = 0;
  virtual void run(const node::ReleaseName& release) = 0;
  virtual void run(const node::FindName& question) = 0;
  virtual void run(const node::Notice& notice) = 0;
  virtual void run(const node::JobEnded& ended) = 0;

 protected:
  ~JobEffects() = default;
};

class Engine final : ProcessEvents {
 public:
  /// Starts the first blank workers, which overlaps their start with the node's registration.
  Engine(service::Mailbox& mailbox, LogPump& pump, const std::string& worker_program, uint64_t store_bytes);

  /// Call it once, before anything below.
  void begin(node::Config config, JobEffects& job_effects);

  /// Gives the node an event from outside. The hot loop follows it through at its next turn.
  template <class Event>
  void tell(Event event) {
    event(*node_, Clock::now());
    stir();
  }
  const node::Node& node() const { return *node_; }
  Staff& staff() { return staff_; }

  /// Reads the rings that have news, steps the node and carries out its outbox. False if there was nothing to
  /// do.
  bool turn(Instant now);

  /// Until `wake_up`, whatever calls for a turn makes `doorbell` readable. False if something already does.
  bool prepare_to_sleep() { return (is_asleep_ = !is_stirred_ && board().prepare_to_sleep(links_.size())); }
  void wake_up();
  int doorbell() const { return doorbell_.get(); }

 private:
  void on_started(const Process& process) override;
  void on_exited(const Process& process, int status) override;
  void on_not_started(const Process& process, const std::string& reason) override;

  ipc::Board& board() const { return board_.as<ipc::Board>(); }
  void stir();
  Link* link_of(WorkerId worker) const;
  Link& start_process();
  void restock_spares();
  void remove(const Process& process, node::ExitCause cause);
  void read_ring(Link& link, Instant now, size_t most_messages);
  void mark_for_flush(Link& link);
  void carry_out(Instant now);

  void run(const node::StartWorker& start, Instant now);
  void run(const node::SignalWorker& signal, Instant now);
  void run(const node::Recall& recall, Instant now);
  template <class Effect>
  void run(const Effect& effect, Instant) {
    job_effects_->run(effect);
  }

  Fd arena_;
  Fd board_memory_;
  ipc::Mapping board_;
  Fd doorbell_;
  std::optional<node::Node> node_;
  JobEffects* job_effects_ = nullptr;
  bool is_stirred_ = false;
  bool is_asleep_ = false;

  /// By slot on the board.
  std::vector<std::unique_ptr<Link>> links_;
  std::vector<uint32_t> free_slots_;
  HashMap<WorkerId, Link*> assigned_;
  std::deque<Link*> spares_;
  std::vector<Link*> unflushed_;
  std::vector<node::Effect> effects_;

  Processes processes_;
  /// Last, so that its threads end before what they use.
  Staff staff_;
};

}  // namespace rt::raylet
