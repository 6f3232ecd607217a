/// The control store's process: the real core, a disk that may lose its last commit, and a date that jumps.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "control/core.hpp"
#include "timeline.hpp"

namespace rt::sim {

struct World;

class ControlHost {
 public:
  /// Gets nothing if the store was down, or went down before it answered.
  using Callback = std::function<void(std::optional<control::Answer>)>;

  explicit ControlHost(World& world) : world_(world) {}

  void start();
  /// The request arrives now.
  void ask(control::Request request, Callback callback);

  void crash(Duration downtime);
  void pause(Duration duration);
  void step_date(Duration step) { date_offset_ms_ += step / 1ms; }

  bool is_up() const { return core_.has_value(); }
  uint64_t life() const { return life_; }
  /// Since when it has run without a break. It may be in the future.
  Instant steady_since() const { return steady_since_; }
  const control::Stored& disk() const { return disk_; }

  uint64_t requests = 0;

 private:
  struct Open {
    Callback callback;
    /// Set for FinishJob.
    JobId finishes{};
  };

  void step(control::Event event);
  void carry_out(control::Outbox& out);
  void check_durable(const Open& request, const control::Answer& answer) const;
  void write(const control::Changes& changes);
  void on_death(Owner owner, const std::string& cause);
  /// Runs it after the delay and any pause, unless the store crashes first.
  void post(Duration delay, Action action);
  int64_t date_ms() const;

  World& world_;
  std::optional<control::Core> core_;
  control::Stored disk_;
  std::optional<control::Changes> unsynced_;
  std::set<ObjectId> ever_named_;
  std::map<control::Ticket, Open> open_;
  std::vector<Action> held_up_;
  uint64_t life_ = 0;
  Instant tick_at_ = never;
  Instant paused_until_;
  Instant steady_since_;
  int64_t date_offset_ms_ = 1'700'000'000'000;
};

}  // namespace rt::sim
