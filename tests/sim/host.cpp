/// The raylet's loop, and the events that reach it.

#include "host.hpp"

#include "describe.hpp"
#include "world.hpp"

namespace rt::sim {

Host::Host(World& world, size_t machine, const control::Registered& registered)
    : world_(world), machine_(machine), config_(world.scenario.machines[machine]) {
  config_.owner = registered.owner;
  config_.cluster_id = registered.cluster.cluster_id;
  config_.name = registered.name;
  config_.memory = this;
  world_.timeline.note("{} starts as {} with {} and {}", owner(), config_.name, describe(config_.total),
                       counted(config_.gpus.size(), "GPU"));
  stir();
  const Charge charge(Account::nodes);
  node_ = std::make_unique<node::Node>(config_);
}

Instant Host::now() const { return world_.timeline.now(); }

Process* Host::process(WorkerId id) const {
  const auto found = processes_.find(id);
  return found == processes_.end() ? nullptr : found->second.get();
}

std::vector<Process*> Host::processes() const {
  std::vector<Process*> alive;
  for (const auto& [id, process] : processes_) {
    if (process->is_alive) alive.push_back(process.get());
  }
  return alive;
}

void Host::post(Duration delay, Action action) {
  world_.timeline.after(delay, [this, action = std::move(action)]() mutable {
    if (!is_up()) return;
    if (now() < paused_until_ || !held_up_.empty()) return held_up_.push_back(std::move(action));
    action();
  });
}

/// The delay lets events gather, as they do while the real loop is busy.
void Host::stir() {
  if (!std::exchange(is_stirred_, true)) post(world_.random.between(1us, 40us), [this] { turn(); });
}

void Host::on_ring_marked(WorkerId worker) {
  marked_.push_back(worker);
  stir();
}

void Host::read_ring(Process& process) {
  for (const Message& message : std::exchange(process.to_raylet, {})) {
    ++ring_messages;
    if (world_.timeline.prints())
      world_.timeline.note("{} <- w{} {}", owner(), number(process.id), describe_up(message));
    if (world_.eavesdrop) world_.eavesdrop(*this, Channel::ring, process.id, as_text(message));
    tell([&](node::Node& node, Instant now) { node.on_message(now, process.id, message); });
  }
}

void Host::turn() {
  for (const WorkerId id : std::exchange(marked_, {})) {
    if (Process* marked = process(id)) read_ring(*marked);
  }
  constexpr int most_rounds = 10'000;
  for (int round = 0;; ++round) {
    require(round < most_rounds, "spin", "the steps of {} never run out of effects", owner());
    tell([](node::Node& node, Instant now) { node.step(now); });
    std::vector<node::Effect> effects = std::exchange(node_->outbox().effects, {});
    if (effects.empty()) break;
    for (node::Effect& effect : effects) {
      std::visit([&](auto& each) { run(each); }, effect);
      if (!is_up()) return;
    }
  }
  node_->outbox().take_messages([&](WorkerId id, Bytes message) {
    ++ring_messages;
    world_.timeline.witness(as_text(message));
    if (world_.timeline.prints())
      world_.timeline.note("{} -> w{} {}", owner(), number(id), describe_down(message));
    if (Process* receiver = process(id)) receiver->deliver(message);
  });
  is_stirred_ = false;
  check_node();
  if (const Instant due = node_->next_deadline(); due < timer_at_) {
    timer_at_ = due;
    post(due - now(), [this, due] {
      if (timer_at_ != due) return;
      timer_at_ = never;
      stir();
    });
  }
}

void Host::submit_job() {
  ++submitting_;
  const control::AddJob add{
      .owner = owner(), .request_id = ++last_request_, .name = "job", .library = {"hash", "code"}};
  control_line_.ask_until_answered(add, [this](const control::Answer& answer) {
    --submitting_;
    const auto* job = std::get_if<control::JobRecord>(&answer);
    if (job == nullptr) return;
    world_.timeline.note("{} starts job {}", owner(), number(job->id));
    world_.oracle.on_job_started(job->id, owner());
    home_jobs_.insert(job->id);
    tell([&](node::Node& node, Instant now) {
      node.on_job(now, job->id, {.library_hash = "hash", .argv = {"job"}});
    });
  });
}

void Host::stop_job(JobId job) {
  post({}, [this, job] {
    world_.timeline.note("{} is asked to stop job {}", owner(), number(job));
    world_.oracle.on_job_over(job);
    tell([&](node::Node& node, Instant now) { node.on_stop_job(now, job, "it was stopped"); });
  });
}

void Host::stop_random_job() {
  const std::vector<JobId> jobs(home_jobs_.begin(), home_jobs_.end());
  if (!jobs.empty()) stop_job(world_.random.pick(jobs));
}

void Host::on_frame(Owner from, std::string bytes) {
  post({}, [this, from, bytes = std::move(bytes)] {
    if (world_.timeline.prints()) world_.timeline.note("{} <- {} {}", owner(), from, describe_frame(bytes));
    if (world_.eavesdrop) world_.eavesdrop(*this, Channel::link, WorkerId{}, bytes);
    bool is_sound = false;
    tell([&](node::Node& node, Instant now) { is_sound = node.on_frame(now, bytes); });
    require(is_sound, "protocol", "{} calls a frame from {} malformed", owner(), from);
  });
}

void Host::on_link_lost(Owner peer) {
  world_.timeline.note("{} loses its link to {}", owner(), peer);
  tell([&](node::Node& node, Instant now) { node.on_link_lost(now, peer, "the connection was reset"); });
}

void Host::on_control_link(bool is_up) {
  world_.timeline.note("{} {} its link to control", owner(), is_up ? "has" : "loses");
  tell([&](node::Node& node, Instant now) { node.on_control_link(now, is_up); });
}

void Host::on_process_end(Process& process, int code) {
  post(world_.random.between(20us, 2ms), [this, &process, code] {
    read_ring(process);
    const WorkerId id = process.id;
    const node::ExitCause cause{code, code > 128, code > 128 ? "was killed by a signal" : "exited", "",
                                process.first_unclaimed};
    processes_.erase(id);
    tell([&](node::Node& node, Instant now) { node.on_worker_exit(now, id, cause); });
  });
}

/// It grows as it is used, since a store of the real size for each of 10,000 nodes would not fit.
bool Host::write(uint64_t offset, Bytes data) {
  require(offset + data.size() <= config_.store_bytes, "bounds", "{} writes past its arena", owner());
  const Charge charge(Account::simulator);
  arena_.resize(std::max(arena_.size(), offset + data.size()));
  arena_.replace(offset, data.size(), as_text(data));
  return true;
}

Bytes Host::read(uint64_t offset, uint64_t size) {
  require(offset + size <= arena_.size(), "arena", "{} reads a block that nobody wrote", owner());
  return as_bytes(arena_).subspan(offset, size);
}

}  // namespace rt::sim
