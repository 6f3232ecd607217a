#include "scenario.hpp"

#include <fmt/core.h>

#include <array>

namespace rt::sim {
namespace {

constexpr std::array<const char*, static_cast<size_t>(Feature::count)> feature_names{
    "nesting",  "large-values", "refs-in-values", "bursts",       "chains",
    "throwing", "cancelling",   "timeouts",       "placement",    "actors",
    "killing",  "names",        "groups",         "reservations", "streams"};
constexpr std::array<const char*, static_cast<size_t>(Mishap::count)> mishap_names{
    "worker-kill",   "node-crash", "lost-link", "partition",       "pause", "control-crash", "control-cut",
    "control-pause", "date-step",  "full-disk", "memory-pressure", "drain", "job-stop"};

node::Config machine(int index, int cpus, int slots) {
  node::Config config{.name = fmt::format("m{}", index), .address = fmt::format("10.0.0.1:{}", index)};
  config.labels = {{"zone", index % 2 == 0 ? "even" : "odd"}};
  config.total = {.cpus = cpus * one_unit, .memory_bytes = 8 * limits::gib};
  config.total.custom = {{slot_resource, slots * one_unit}};
  return config;
}

void add_machines(Scenario& scenario, Random& random) {
  const uint64_t store_bytes = random.one_of({24, 48, 64, 96, 512}) * limits::kib;
  const uint64_t chunk_bytes = random.one_of({64, 128, 256, 4096});
  const uint64_t lineage_bytes = random.one_of({0, 4, 32, 4096, 4096}) * limits::kib;
  const uint64_t budget_bytes = random.one_of({4, 16, 1024}) * limits::kib;
  const uint32_t max_blocked = random.one_of({0, 0, 2, 4});
  for (int index = 0, count = random.one_of({1, 2, 3, 3, 3, 4, 4, 5, 6, 8}); index < count; ++index) {
    const int cpus = random.between(1, 4);
    node::Config& config = scenario.machines.emplace_back(machine(index, cpus, random.between(2, 3)));
    for (int gpus = random.one_of({0, 0, 0, 1, 2}); gpus > 0; --gpus)
      config.gpus.push_back({fmt::format("gpu{}", gpus), limits::gib});
    config.store_bytes = store_bytes;
    config.chunk_bytes = chunk_bytes;
    config.lineage_bytes = lineage_bytes;
    config.submit_budget_bytes = budget_bytes;
    config.max_blocked_workers = max_blocked;
    config.unschedulable_grace = 3s;
  }
}

}  // namespace

Scenario scenario_of(uint64_t seed) {
  Random random(blend(seed, 1));
  Scenario scenario{.seed = seed};
  add_machines(scenario, random);
  const int richness = random.one_of({30, 60, 95});
  for (size_t i = 0; i < scenario.features.size(); ++i) scenario.features[i] = random.percent(richness);
  // Values that can be lost are behind most of the rest.
  if (random.percent(50)) scenario.features.set(static_cast<size_t>(Feature::large_values));
  const int danger = random.one_of({0, 15, 15, 40, 80});
  for (size_t i = 0; i < mishap_names.size(); ++i) {
    const auto mishap = static_cast<Mishap>(i);
    // Most of the code that is hard to get right deals with a node's death.
    if (random.percent(mishap == Mishap::node_crash ? 2 * danger : danger))
      scenario.mishaps.push_back(mishap);
  }
  scenario.mishap_count = scenario.mishaps.empty() ? 0 : random.one_of({2, 5, 10, 20});
  scenario.jobs = random.one_of({1, 1, 2, 3});
  scenario.driver_steps = random.one_of({10, 30, 60});
  scenario.spread_percent = random.one_of({0, 30, 80});
  scenario.span = random.one_of<Duration>({200ms, 2s, 8s});
  scenario.network_latency = random.one_of<Duration>({100us, 2ms, 20ms});
  scenario.disk_latency = random.one_of<Duration>({200us, 5ms, 50ms});
  return scenario;
}

Scenario scale_scenario(int nodes) {
  Scenario scenario{.is_scale = true};
  for (int index = 0; index < nodes; ++index) scenario.machines.push_back(machine(index, 4, 16));
  return scenario;
}

std::string Scenario::describe() const {
  const node::Config& first = machines.front();
  std::string text = fmt::format(
      "{} nodes, {} jobs of {} steps; store {}, lineage {}, most blocked {}\n  features:", machines.size(),
      jobs, driver_steps, first.store_bytes, first.lineage_bytes, first.max_blocked_workers);
  for (size_t i = 0; i < features.size(); ++i) {
    if (features[i]) text.append(" ").append(feature_names[i]);
  }
  text += fmt::format("\n  {} faults of:", mishap_count);
  for (const Mishap mishap : mishaps) text.append(" ").append(mishap_names[static_cast<size_t>(mishap)]);
  return text;
}

}  // namespace rt::sim
