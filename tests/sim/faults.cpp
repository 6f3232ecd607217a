#include "faults.hpp"

#include <csignal>

#include "world.hpp"

namespace rt::sim {
namespace {

/// Well within the node timeout, near it, or well past it.
Duration draw_duration(Random& random) {
  return random.one_of({random.between(1ms, 300ms), random.between(300ms, 2s), random.between(2500ms, 4500ms),
                        random.between(5s, longest_fault)});
}

void kill_worker(World& world, const Host& host) {
  std::vector<Process*> victims = host.processes();
  // Most of a job goes with its driver, so that is the rare case.
  if (world.random.percent(95))
    std::erase_if(victims, [](Process* each) { return each->assignment.is_driver; });
  if (victims.empty()) return;
  Process& victim = *world.random.pick(victims);
  world.timeline.note("FAULT {} w{} is killed", host.owner(), number(victim.id));
  world.oracle.on_interrupted(victim, false);
  victim.die(128 + SIGKILL);
}

void crash_node(World& world, Host& host) {
  world.timeline.note("FAULT {} crashes", host.owner());
  // What is left of a group may hold all the room that its lost members could have, until the node is back.
  const bool is_needed = world.scenario.has(Feature::groups) || world.scenario.has(Feature::reservations);
  host.crash(world.random.percent(80) || is_needed ? std::optional(draw_duration(world.random))
                                                   : std::nullopt);
}

void partition(World& world, const Host& host, Instant until) {
  Random& random = world.random;
  const size_t other = random.percent(40) ? Network::everyone : random.below(world.machines.size());
  const int directions = random.between(1, 3);
  const bool swallows = random.percent(70);
  world.timeline.note("FAULT {} is partitioned for {}", host.owner(),
                      format_duration(until - world.timeline.now()));
  if ((directions & 1) != 0) world.network.add({host.machine(), other, until, swallows});
  if ((directions & 2) != 0) world.network.add({other, host.machine(), until, swallows});
}

void cut_from_control(World& world, Host& host, Instant until) {
  const int way = world.random.between(0, 3);
  if (way == 0) until = world.timeline.now();
  world.timeline.note("FAULT {} is cut from control for {}", host.owner(),
                      format_duration(until - world.timeline.now()));
  host.on_cut_off(until);
  if ((way & 1) != 0) host.control_line().stall(true, until);
  if ((way & 2) != 0) host.control_line().stall(false, until);
  if (way == 0 || world.random.percent(30)) host.control_line().cut();
}

void strike(World& world) {
  Random& random = world.random;
  const Mishap mishap = random.pick(world.scenario.mishaps);
  const Duration duration = draw_duration(random);
  const Instant until = world.timeline.now() + duration;
  Host* host = world.random_host();
  // A job's home takes the job with it, which leaves little to check.
  for (int tries = 0; tries < 2 && mishap != Mishap::job_stop && host != nullptr && host->home_jobs() > 0;
       ++tries)
    host = world.random_host();
  if (host == nullptr) return;
  switch (mishap) {
    case Mishap::worker_kill:
      for (int count = random.between(1, 3); count > 0; --count) {
        if (Host* any = world.random_host()) kill_worker(world, *any);
      }
      return;
    case Mishap::node_crash: return crash_node(world, *host);
    case Mishap::lost_link: return world.network.break_random_link();
    case Mishap::partition: return partition(world, *host, until);
    case Mishap::pause: return host->pause(duration);
    case Mishap::control_crash: return world.control.crash(duration);
    case Mishap::control_cut: return cut_from_control(world, *host, until);
    case Mishap::control_pause: return world.control.pause(duration);
    case Mishap::date_step: return world.control.step_date(random.between(-24h, 24h));
    case Mishap::full_disk: world.machines[host->machine()].disk_full_until = until; return;
    case Mishap::memory_pressure: return host->press_memory();
    case Mishap::drain: return host->drain(duration);
    case Mishap::job_stop: return host->stop_random_job();
    case Mishap::count: break;
  }
}

/// A fault that waits until a task starts lands in the middle of something.
void strike_when_busy(World& world, Instant latest) {
  constexpr Duration poll_interval = 3ms;
  const uint64_t before = world.oracle.tasks_started + world.oracle.calls_started;
  world.timeline.after(world.random.between({}, poll_interval), [&world, latest, before] {
    const bool is_busy = world.oracle.tasks_started + world.oracle.calls_started > before;
    is_busy || world.timeline.now() >= latest ? strike(world) : strike_when_busy(world, latest);
  });
}

}  // namespace

Duration fault_window(const Scenario& scenario) { return 2 * scenario.span + 6s; }

void schedule_faults(World& world) {
  const Instant end = world.timeline.now() + fault_window(world.scenario);
  for (int i = 0; i < world.scenario.mishap_count; ++i) {
    const bool waits = world.random.percent(70);
    const Duration window = world.random.percent(60) ? world.scenario.span : fault_window(world.scenario);
    world.timeline.after(world.random.between({}, window),
                         [&world, end, waits] { waits ? strike_when_busy(world, end) : strike(world); });
  }
}

}  // namespace rt::sim
