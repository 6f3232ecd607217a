/// One simulated cluster.
#pragma once

#include <deque>

#include "control_host.hpp"
#include "host.hpp"
#include "network.hpp"
#include "oracle.hpp"
#include "scenario.hpp"

namespace rt::sim {

/// What outlasts a raylet.
struct Machine {
  /// Null while no raylet runs, or while one registers.
  Host* host = nullptr;
  Instant disk_full_until;
};

enum class Channel : uint8_t { ring, link, question, answer };

struct World {
  World(Scenario given, bool prints);
  ~World();

  /// Starts a raylet, which registers first.
  void boot(size_t machine);
  /// Null if no raylet runs.
  Host* random_host();
  Host* host_of(Owner owner) const;
  Duration latency() { return random.between(scenario.network_latency / 4, scenario.network_latency); }

  void on_loss(Owner owner);
  void on_declared_dead(Owner owner);
  /// News of a death may be held up until then.
  void on_control_trouble(Instant until);
  /// How many of the lost nodes every live one must know of.
  uint32_t settled_losses() const;

  const Scenario scenario;
  Timeline timeline;
  Random random;
  Oracle oracle{*this};
  Network network{*this};
  ControlHost control{*this};
  std::vector<Machine> machines;
  /// Dead ones too, since events point at them.
  std::map<Owner, std::unique_ptr<Host>> hosts;
  uint64_t last_pid = 0;
  bool has_stopped_detached = false;
  /// Sees each message before its receiver does, for the fuzzer.
  std::function<void(Host&, Channel, WorkerId, std::string_view)> eavesdrop;

 private:
  /// When each is settled.
  std::map<Owner, Instant> losses_;
  Instant control_trouble_until_;
};

}  // namespace rt::sim
