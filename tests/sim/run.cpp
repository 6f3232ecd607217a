#include "run.hpp"

#include <algorithm>

#include "describe.hpp"
#include "faults.hpp"

namespace rt::sim {
namespace {

constexpr Duration cleanup_patience = 30s;
constexpr Duration poll_interval = 100ms;

std::vector<Host*> live_hosts(const World& world) {
  std::vector<Host*> hosts;
  for (const Machine& machine : world.machines) {
    if (machine.host != nullptr) hosts.push_back(machine.host);
  }
  return hosts;
}

/// For conditions that cost too much to test after every event.
bool poll_until(World& world, Duration patience, const std::function<bool()>& done) {
  for (const Instant end = world.timeline.now() + patience; !done();) {
    if (world.timeline.now() >= end) return false;
    world.timeline.run_until(world.timeline.now() + poll_interval, [] { return false; });
  }
  return true;
}

std::string leftovers(World& world) {
  std::string text;
  for (const Host* host : live_hosts(world)) {
    if (const std::string left = host->leftovers(); !left.empty())
      text += fmt::format("\n  {}:{}", host->owner(), left);
  }
  for (const auto& [id, job] : world.control.disk().jobs) {
    if (job.running()) text += fmt::format("\n  control: job {} is running", number(id));
  }
  for (const auto& [name, holder] : world.control.disk().names)
    text += fmt::format("\n  control: the name {}", name);
  return text;
}

std::string describe_cluster(const World& world) {
  constexpr size_t most_hosts = 12;
  std::string text;
  const std::vector<Host*> hosts = live_hosts(world);
  for (const Host* host : std::span(hosts).first(std::min(hosts.size(), most_hosts))) text += describe(*host);
  return text;
}

}  // namespace

void boot_cluster(World& world) {
  for (size_t machine = 0; machine < world.machines.size(); ++machine) world.boot(machine);
  const bool has_booted = poll_until(world, 10s, [&] { return world.hosts.size() == world.machines.size(); });
  require(has_booted, "progress", "the cluster does not start");
}

void finish(World& world) {
  const auto jobs_have_ended = [&] {
    return std::ranges::all_of(live_hosts(world), [](const Host* host) { return host->home_jobs() == 0; });
  };
  if (!poll_until(world, world.scenario.patience, jobs_have_ended))
    throw Violation{"progress", "a job does not end" + describe_cluster(world)};

  world.has_stopped_detached = true;
  const auto is_clean = [&] {
    for (Host* host : live_hosts(world)) {
      for (const JobId job : host->detached_jobs()) host->stop_job(job);
    }
    return leftovers(world).empty();
  };
  if (!poll_until(world, cleanup_patience, is_clean))
    throw Violation{"nothing left",
                    "after all jobs have ended:" + leftovers(world) + describe_cluster(world)};
}

Verdict run(World& world) {
  Verdict verdict;
  try {
    world.timeline.note("seed {}: {}", world.scenario.seed, world.scenario.describe());
    boot_cluster(world);
    for (int job = 0; job < world.scenario.jobs; ++job) {
      world.timeline.after(job == 0 ? Duration() : world.random.between({}, world.scenario.span / 2),
                           [&world] {
                             if (Host* home = world.random_host())
                               home->post({}, [home] { home->submit_job(); });
                           });
    }
    schedule_faults(world);

    const Duration wake =
        world.scenario.mishap_count > 0 ? fault_window(world.scenario) + longest_fault : Duration();
    world.timeline.run_until(world.timeline.now() + world.scenario.span + wake, [] { return false; });
    finish(world);
  } catch (const Violation& violation) {
    verdict.violation = violation;
  } catch (const std::exception& error) {
    verdict.violation = {"exception", error.what()};
  }
  verdict.hash = world.timeline.hash();
  verdict.tasks = world.oracle.tasks_started;
  verdict.calls = world.oracle.calls_started;
  verdict.values = world.oracle.values_seen;
  verdict.errors = world.oracle.faults_seen;
  verdict.nodes_lost = world.oracle.losses();
  verdict.simulated = world.timeline.now() - Timeline::origin;
  return verdict;
}

Verdict run_seed(uint64_t seed, bool prints) {
  World world(scenario_of(seed), prints);
  return run(world);
}

}  // namespace rt::sim
