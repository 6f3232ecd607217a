/// What a seed stands for. Each seed leaves out some features and faults, so that the rest meet more often.
#pragma once

#include <bitset>
#include <vector>

#include "node/config.hpp"
#include "random.hpp"

namespace rt::sim {

enum class Feature : uint8_t {
  nesting,
  large_values,
  refs_in_values,
  bursts,
  chains,
  throwing,
  cancelling,
  timeouts,
  placement,
  actors,
  killing,
  names,
  groups,
  reservations,
  streams,
  count,
};

enum class Mishap : uint8_t {
  worker_kill,
  node_crash,
  lost_link,
  partition,
  pause,
  control_crash,
  control_cut,
  control_pause,
  date_step,
  full_disk,
  memory_pressure,
  drain,
  job_stop,
  count,
};

/// Every node has a few of this custom resource.
inline constexpr const char* slot_resource = "slot";

struct Scenario {
  uint64_t seed = 0;
  /// Without what the control store or the host adds.
  std::vector<node::Config> machines;
  std::bitset<static_cast<size_t>(Feature::count)> features;
  std::vector<Mishap> mishaps;
  int mishap_count = 0;
  int jobs = 1;
  /// The share of tasks that are sent to other nodes even if there is room at home.
  int spread_percent = 0;
  int driver_steps = 0;
  /// Jobs start and most faults strike within this time.
  Duration span{};
  /// How long jobs may take after the last fault: far more than any program needs.
  Duration patience = 300s;
  Duration network_latency = 200us;
  Duration disk_latency = 2ms;
  /// Runs the fixed workload of scale.cpp, without the checks that cost time for each node.
  bool is_scale = false;

  bool has(Feature feature) const { return features[static_cast<size_t>(feature)]; }
  std::string describe() const;
};

Scenario scenario_of(uint64_t seed);
Scenario scale_scenario(int nodes);

}  // namespace rt::sim
