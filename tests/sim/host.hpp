/// One life of a raylet: the real node core, and stand-ins for all that runs its effects.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "control_line.hpp"
#include "heap.hpp"
#include "node/node.hpp"
#include "process.hpp"

namespace rt::sim {

class Host final : node::Memory {
 public:
  Host(World& world, size_t machine, const control::Registered& registered);

  Owner owner() const { return config_.owner; }
  size_t machine() const { return machine_; }
  const node::Config& config() const { return config_; }
  bool is_up() const { return node_ != nullptr; }
  const node::Node& node() const { return *node_; }
  ControlLine& control_line() { return control_line_; }
  Process* process(WorkerId id) const;
  std::vector<Process*> processes() const;
  /// Jobs whose home is here, from the moment they are submitted.
  size_t home_jobs() const { return submitting_ + home_jobs_.size(); }
  const std::set<JobId>& detached_jobs() const { return detached_jobs_; }
  /// What it still has, as the host sees it, or nothing.
  std::string leftovers() const;

  /// Runs it on the raylet's thread after the delay and any pause, unless the raylet has ended.
  void post(Duration delay, Action action);
  /// Gives the core an event, and sees to it that a step follows.
  template <class Event>
  void tell(Event event) {
    stir();
    const Charge charge(Account::nodes);
    event(*node_, now());
  }

  void submit_job();
  void stop_job(JobId job);
  void stop_random_job();
  void on_frame(Owner from, std::string bytes);
  void on_link_lost(Owner peer);
  void on_control_link(bool is_up);
  void on_ring_marked(WorkerId worker);
  void on_process_end(Process& process, int code);
  void on_declared_dead(const std::string& cause);
  void on_fenced();

  /// Its machine boots again after `downtime`, or never.
  void crash(std::optional<Duration> downtime);
  void pause(Duration duration);
  void press_memory();
  void drain(Duration within);
  /// The control store may not hear from it until then.
  void on_cut_off(Instant until);

  /// `starting` has just begun to use its bundle.
  void check_resources(const Process& starting) const;
  Bytes read(uint64_t offset, uint64_t size) override;
  bool write(uint64_t offset, Bytes data) override;

  uint64_t ring_messages = 0;

 private:
  Instant now() const;
  void stir();
  void turn();
  void read_ring(Process& process);
  void check_node();
  void expect_exit();
  void expect_declaration();

  void run(const node::StartWorker& start);
  void run(const node::SignalWorker& signal);
  void run(const node::Recall& recall);
  void run(node::AskControl& ask);
  void run(node::SendFrame& frame);
  void run(const node::DropLink& drop);
  void run(const node::PrepareJob& prepare);
  void run(const node::Notice& notice);
  void run(const node::AppendLog&) {}
  void run(const node::Published&) {}
  void run(const node::JobEnded& ended);
  void run(const node::JobLeft& left);
  void run(const node::Spill& spill);
  void run(const node::Restore& restore);
  void run(const node::DeleteSpill& erase);
  void run(const node::Exit& exit);

  World& world_;
  size_t machine_;
  node::Config config_;
  std::unique_ptr<node::Node> node_;
  ControlLine control_line_{world_, *this};
  std::string arena_;
  std::map<uint64_t, std::string> files_;
  std::map<WorkerId, std::unique_ptr<Process>> processes_;
  std::vector<WorkerId> marked_;
  std::set<JobId> prepared_jobs_;
  std::set<JobId> home_jobs_;
  std::set<JobId> detached_jobs_;
  size_t submitting_ = 0;
  uint64_t last_request_ = 0;

  bool is_stirred_ = false;
  Instant timer_at_ = never;
  uint32_t idle_turns_ = 0;
  Instant paused_until_;
  std::vector<Action> held_up_;
  /// The latest stretch in which faults kept it from the control store.
  Instant cut_off_from_;
  Instant cut_off_until_;
  Instant crashed_at_ = never;
  Instant declared_at_ = never;
  bool is_draining_ = false;
};

}  // namespace rt::sim
