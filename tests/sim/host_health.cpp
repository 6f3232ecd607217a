/// What may befall a raylet, and the promises about its life, death and resources.

#include <algorithm>

#include "world.hpp"

namespace rt::sim {
namespace {

constexpr Duration death_noticed_within = 5s;
constexpr Duration fenced_within = 2s;
/// The last heartbeat before a fault and the first after it add to the silence.
constexpr Duration heartbeat_slack = control::talk::heartbeat_interval + 300ms;
/// A node that never stops asking for a step would spin on a real CPU.
constexpr uint32_t most_idle_turns = 1000;

}  // namespace

void Host::crash(std::optional<Duration> downtime) {
  if (!is_up()) return;
  node_.reset();
  held_up_.clear();
  for (Process* process : processes()) process->die(0);
  processes_.clear();
  world_.machines[machine_].host = nullptr;
  world_.oracle.on_node_gone(owner());
  crashed_at_ = now();
  expect_declaration();
  if (downtime) world_.timeline.after(*downtime, [this] { world_.boot(machine_); });
}

void Host::expect_declaration() {
  if (declared_at_ != never) return;
  // What it sent before it died may arrive late, and counts as a sign of life.
  const Instant due = std::max({crashed_at_, world_.control.steady_since(), control_line_.clear_since()}) +
                      death_noticed_within;
  require(now() < due, "death noticed", "{} has been dead for {}", owner(),
          format_duration(now() - crashed_at_));
  world_.timeline.at(due, [this] { expect_declaration(); });
}

void Host::on_declared_dead(const std::string& cause) {
  declared_at_ = now();
  if (!is_up()) return;
  const bool was_cut_off = cut_off_from_ <= now() - control::talk::node_timeout + heartbeat_slack &&
                           now() <= cut_off_until_ + heartbeat_slack;
  require(was_cut_off || is_draining_, "live node", "{} is alive and connected, but was declared dead: {}",
          owner(), cause);
  expect_exit();
}

void Host::expect_exit() {
  if (!is_up()) return;
  const Instant due = std::max({declared_at_, cut_off_until_, world_.control.steady_since()}) + fenced_within;
  require(now() < due, "fencing", "{} runs on, {} after it was declared dead", owner(),
          format_duration(now() - declared_at_));
  world_.timeline.at(due, [this] { expect_exit(); });
}

void Host::on_fenced() { run(node::Exit{.reason = "it was fenced when it dialled again"}); }

void Host::on_cut_off(Instant until) {
  if (now() > cut_off_until_ + heartbeat_slack) cut_off_from_ = now();
  cut_off_until_ = std::max(cut_off_until_, until);
  world_.on_control_trouble(until);
}

void Host::pause(Duration duration) {
  if (now() <= paused_until_) return;
  world_.timeline.note("FAULT {} pauses for {}", owner(), format_duration(duration));
  paused_until_ = now() + duration;
  on_cut_off(paused_until_);
  world_.timeline.at(paused_until_, [this] {
    for (const Action& action : std::exchange(held_up_, {})) {
      if (is_up()) action();
    }
  });
}

void Host::press_memory() {
  post({}, [this] {
    world_.timeline.note("FAULT {} is short of memory", owner());
    std::vector<node::WorkerMemory> usage;
    for (const Process* process : processes())
      usage.push_back({process->id, world_.random.below(limits::gib)});
    const std::vector<node::Effect>& effects = node_->outbox().effects;
    const size_t before = effects.size();
    tell([&](node::Node& node, Instant now) {
      node.on_memory_pressure(now, "the host is nearly full", usage);
    });
    for (const node::Effect& effect : std::span(effects).subspan(before)) {
      const auto* signal = std::get_if<node::SignalWorker>(&effect);
      if (Process* victim = signal != nullptr ? process(signal->worker) : nullptr)
        victim->is_memory_victim = true;
    }
  });
}

void Host::drain(Duration within) {
  world_.timeline.note("FAULT {} is drained within {}", owner(), format_duration(within));
  is_draining_ = true;
  world_.oracle.on_drain();
  world_.control.ask(control::DrainNode{owner().node, within}, [](const auto&) {});
}

void Host::check_resources(const Process& starting) const {
  Bundle used;
  Amount slots = 0;
  for (const auto& [id, process] : processes_) {
    const Bundle* bundle = process->using_now;
    if (bundle == nullptr) continue;
    if (!process->has_lent) used.cpus += bundle->cpus;
    used.gpus += bundle->gpus;
    slots += bundle->custom_amount(slot_resource);
    const bool shares_gpu =
        process.get() != &starting && bundle->gpus + starting.using_now->gpus > one_unit &&
        std::ranges::find_first_of(process->assignment.gpu_ids, starting.assignment.gpu_ids) !=
            process->assignment.gpu_ids.end();
    require(!shares_gpu, "resources", "w{} and w{} overfill a GPU of {}", number(id), number(starting.id),
            owner());
  }
  require(used.cpus <= config_.total.cpus && used.gpus <= std::ssize(config_.gpus) * one_unit &&
              slots <= config_.total.custom_amount(slot_resource),
          "resources", "the work on {} uses {} and {} slots", owner(), describe(used), to_units(slots));
}

void Host::check_node() {
  idle_turns_ = node_->next_deadline() <= now() ? idle_turns_ + 1 : 0;
  require(idle_turns_ < most_idle_turns, "spin", "{} spins on a deadline that has passed", owner());
  if (world_.scenario.is_scale) return;
  const std::string flaw = node_->audit();
  require(flaw.empty(), "audit", "{}: {}", owner(), flaw);

  // Only what cannot go to disk is a reason to refuse a value. The factor allows for gaps between blocks.
  constexpr uint64_t usual_inline_bytes = 128;
  uint64_t fixed_bytes = node_->census().objects * (limits::object_overhead_bytes + usual_inline_bytes);
  for (const auto& [id, process] : processes_) fixed_bytes += process->pinned_bytes;
  if (3 * fixed_bytes > 2 * config_.store_bytes) world_.oracle.on_shortage(FaultKind::out_of_memory);
}

std::string Host::leftovers() const {
  const node::Census census = node_->census();
  const node::Status status = node_->status();
  std::string text;
  const auto add = [&](const char* what, uint64_t count) {
    if (count > 0) text += fmt::format(" {} {};", count, what);
  };
  add("objects", census.objects);
  add("tasks", census.tasks);
  add("workers", census.workers);
  add("jobs", census.jobs);
  add("spill files", census.spill_files);
  add("bytes in the store", census.store_bytes);
  add("bytes of lineage", census.lineage_bytes);
  add("letters", census.letters);
  add("processes", processes_.size());
  add("files on disk", files_.size());
  add("prepared jobs", prepared_jobs_.size());
  add("errands for the control store", control_line_.is_idle() ? 0 : 1);
  if (status.free != status.total) text += fmt::format(" only {} free;", describe(status.free));
  return text;
}

}  // namespace rt::sim
