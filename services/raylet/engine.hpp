/// The node's core, joined to real rings and processes. All of it runs on the hot thread.
#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "arena_memory.hpp"
#include "base/hash_map.hpp"
#include "ipc/board.hpp"
#include "link.hpp"
#include "node/node.hpp"
#include "service/launch.hpp"
#include "spill_files.hpp"
#include "staff.hpp"

namespace rt::raylet {

/// The effects that need the network, or a job's files or log. They may take what an effect holds.
class OuterEffects {
 public:
  virtual void run(node::AskControl& question) = 0;
  virtual void run(node::SendFrame& frame) = 0;
  virtual void run(node::DropLink& drop) = 0;
  virtual void run(node::PrepareJob& prepare) = 0;
  virtual void run(node::Notice& notice) = 0;
  virtual void run(node::AppendLog& output) = 0;
  virtual void run(node::Published& published) = 0;
  virtual void run(node::JobEnded& ended) = 0;
  virtual void run(node::JobLeft& left) = 0;

 protected:
  ~OuterEffects() = default;
};

class Engine final : ProcessEvents {
 public:
  /// Starts the first blank workers, which overlaps their start with the node's registration.
  Engine(service::Mailbox& mailbox, LogPump& pump, const service::Settings& settings, uint64_t store_bytes);

  /// Call it once, before anything below.
  void begin(node::Config config, OuterEffects& outer);

  /// Ends the node's part in the cluster: it hears and does nothing more.
  void halt(const node::Exit& exit);
  const std::optional<node::Exit>& exit() const { return exit_; }

  /// Whether effects wait for the KJ loop to run. Asking clears it.
  bool take_need_to_poll() { return std::exchange(needs_poll_, false); }
  /// False if the bytes are malformed.
  bool on_frame(std::string_view bytes);
  /// When a frame last came or went.
  Instant last_frame() const { return last_frame_; }

  /// Gives the node an event from outside. The hot loop follows it through at its next turn.
  template <class Event>
  void tell(Event event) {
    if (exit_) return;
    event(*node_, Clock::now());
    stir();
  }
  const node::Node& node() const { return *node_; }
  Staff& staff() { return staff_; }

  /// Reads the rings that have news, steps the node and carries out its outbox. False if there was nothing to
  /// do.
  bool turn(Instant now);
  /// Whether the last turn with work wrote to workers, and all of them are awake on other CPUs.
  bool may_hear_soon() const { return may_hear_soon_; }
  Instant next_deadline() const { return std::min(node_->next_deadline(), restock_at_); }

  /// Until `wake_up`, whatever calls for a turn makes `doorbell` readable. False if something already does.
  bool prepare_to_sleep() { return (is_asleep_ = !is_stirred_ && board().prepare_to_sleep(links_.size())); }
  void wake_up();
  int doorbell() const { return doorbell_.get(); }

 private:
  void on_started(const Process& process) override;
  void on_exited(const Process& process, int status) override;
  void on_not_started(const Process& process, const std::string& reason) override;
  void on_memory_pressure(const std::string& situation,
                          const std::vector<node::WorkerMemory>& usage) override;

  ipc::Board& board() const { return board_.as<ipc::Board>(); }
  void stir();
  Link* link_of(WorkerId worker) const;
  Link& start_process();
  void restock_spares();
  void remove(const Process& process, node::ExitCause cause);
  void read_ring(Link& link, Instant now, size_t most_messages);
  void mark_for_flush(Link& link);
  void carry_out(Instant now);

  void on_disk(uint64_t file, std::function<void()> work);

  void run(node::StartWorker& start, Instant now);
  void run(node::SignalWorker& signal, Instant now);
  void run(node::Recall& recall, Instant now);
  void run(node::Spill& spill, Instant now);
  void run(node::Restore& restore, Instant now);
  void run(node::DeleteSpill& spill, Instant now);
  void run(node::Exit& exit, Instant) { halt(exit); }
  template <class Effect>
  void run(Effect& effect, Instant now) {
    if constexpr (std::is_same_v<Effect, node::SendFrame>) last_frame_ = now;
    needs_poll_ = true;
    outer_->run(effect);
  }

  ArenaMemory arena_;
  SpillFiles spill_files_;
  Fd board_memory_;
  ipc::Mapping board_;
  Fd doorbell_;
  std::optional<node::Node> node_;
  OuterEffects* outer_ = nullptr;
  std::optional<node::Exit> exit_;
  Instant last_frame_{};
  bool needs_poll_ = false;
  bool is_stirred_ = false;
  bool is_asleep_ = false;
  bool may_hear_soon_ = false;

  /// By slot on the board.
  std::vector<std::unique_ptr<Link>> links_;
  std::vector<uint32_t> free_slots_;
  HashMap<WorkerId, Link*> assigned_;
  std::deque<Link*> spares_;
  Instant restock_at_ = never;
  std::vector<Link*> unflushed_;
  std::vector<node::Effect> effects_;

  Processes processes_;
  /// Last, so that its threads end before what they use.
  Staff staff_;
};

}  // namespace rt::raylet
