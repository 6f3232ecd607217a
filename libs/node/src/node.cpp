#include "node/node.hpp"

#include "steps.hpp"

namespace rt::node {
namespace {

/// Every event may have left something that a sweep must look at.
State& at(State& state, Instant now) {
  state.now = now;
  if (state.next_sweep == never) state.next_sweep = now + sweep_interval;
  return state;
}

/// Between jobs, so that one long queue does not leave the raylet large for good.
void give_back_memory(State& state) {
  state.task_pool.trim();
  state.object_pool.trim();
  state.objects.trim();
  state.sealed.shrink_to_fit();
  state.unheld.shrink_to_fit();
}

void sweep(State& state) {
  bool has_more = sweep_workers(state);
  has_more |= sweep_waiting(state);
  has_more |= sweep_lingering(state);
  has_more |= sweep_links(state);
  has_more |= sweep_drain(state);
  propagate(state);
  state.queue.tidy();
  if (state.jobs.empty()) give_back_memory(state);
  has_more |= !state.store.room_requests.empty() || state.ended_jobs > 0;
  state.next_sweep = has_more ? state.now + sweep_interval : never;
}

bool loads_have_news(const Store& store) {
  return store.has_news_for_loads && (!store.loads.empty() || !store.failed_bodies.empty());
}

bool has_loose_ends(const State& state) {
  return !state.sealed.empty() || !state.unheld.empty() || !state.store.to_rebuild.empty() ||
         loads_have_news(state.store) || !state.cluster.jobs_to_end.empty();
}

/// One thing leads to another: a letter resolves a task, which starts, which needs room, which frees a load.
void settle(State& state) {
  for (bool has_read = true; has_read || has_loose_ends(state);) {
    propagate(state);
    has_read = !state.cluster.with_mail.empty() && read_mail(state);
    if (loads_have_news(state.store)) advance_loads(state);
    if (!state.store.room_requests.empty()) make_room(state);
    propagate(state);
    dispatch(state);
    if (!state.cluster.fresh_guests.empty()) refuse_fresh_guests(state);
    if (state.ended_jobs > 0 || !state.cluster.jobs_to_end.empty()) reap_jobs(state);
    // Letters to itself that were written in this round.
    has_read |= state.cluster.with_mail.contains(state.config.owner) && read_mail(state);
  }
}

}  // namespace

State::State(Config given)
    : config(std::move(given)),
      store(config.store_bytes),
      supply(config),
      core_load(config.work_cores.size()) {}

Node::Node(Config config) : state_(std::make_unique<State>(std::move(config))) {}
Node::~Node() = default;

void Node::on_job(Instant now, JobId job, JobSpec spec) {
  start_job(at(*state_, now), job, std::move(spec), false);
}

void Node::on_stop_job(Instant now, JobId job, const std::string& reason) {
  if (const auto found = state_->jobs.find(job); found != state_->jobs.end())
    stop_job(at(*state_, now), found->second, reason);
}

void Node::on_worker_started(WorkerId worker, int pid) {
  if (Worker* known = find_worker(*state_, worker)) known->pid = pid;
}

void Node::on_message(Instant now, WorkerId worker, Bytes message) {
  Worker* sender = find_worker(*state_, worker);
  if (sender == nullptr || sender->is_ignored) return;
  try {
    handle_message(at(*state_, now), *sender, message);
  } catch (const Failure& failure) {
    on_worker_broken(worker, failure.what());
  }
  propagate(*state_);
}

void Node::on_worker_broken(WorkerId worker, const std::string& reason) {
  Worker* broken = find_worker(*state_, worker);
  if (broken == nullptr || broken->is_ignored) return;
  broken->offence = reason;
  kill_worker(*state_, *broken);
}

void Node::on_recalled(Instant now, const Recall& recall, ipc::Ticket first) {
  if (Worker* worker = find_worker(*state_, recall.worker))
    node::on_recalled(at(*state_, now), *worker, first, recall.end);
  propagate(*state_);
}

void Node::on_worker_exit(Instant now, WorkerId worker, const ExitCause& cause) {
  if (Worker* known = find_worker(*state_, worker)) node::on_worker_exit(at(*state_, now), *known, cause);
  propagate(*state_);
}

void Node::on_job_prepared(Instant now, JobId job, JobSetting setting) {
  if (Job* known = find_job(*state_, job))
    node::on_job_prepared(at(*state_, now), *known, std::move(setting));
  propagate(*state_);
}

void Node::on_output(Instant now, JobId job, std::string records) {
  if (Job* known = find_job(*state_, job)) node::on_output(at(*state_, now), *known, std::move(records));
}

void Node::on_memory_pressure(Instant now, const std::string& situation,
                              const std::vector<WorkerMemory>& usage) {
  node::on_memory_pressure(at(*state_, now), situation, usage);
}

void Node::on_control_link(Instant now, bool is_up) { node::on_control_link(at(*state_, now), is_up); }

void Node::on_control_answer(Instant now, uint64_t ticket, control::talk::Answer answer) {
  // An idle node's heartbeats are no reason for a sweep.
  const auto* pulse = std::get_if<control::talk::Pulse>(&answer);
  state_->now = now;
  node::on_control_answer(pulse != nullptr && !pulse->drain_within ? *state_ : at(*state_, now), ticket,
                          answer);
  propagate(*state_);
}

bool Node::on_frame(Instant now, std::string_view bytes) {
  const uint64_t malformed_before = state_->cluster.malformed_letters;
  try {
    node::on_frame(at(*state_, now), bytes);
  } catch (const Failure&) {
    ++state_->cluster.malformed_letters;
  }
  propagate(*state_);
  read_mail(*state_);
  return state_->cluster.malformed_letters == malformed_before;
}

void Node::on_link_lost(Instant now, Owner peer, const std::string& cause) {
  const auto found = state_->cluster.peers.find(peer);
  if (found != state_->cluster.peers.end()) node::on_link_lost(at(*state_, now), found->second, cause);
}

void Node::on_disk_done(Instant now, uint64_t file, const std::string& error) {
  node::on_disk_done(at(*state_, now), file, error);
  propagate(*state_);
}

void Node::step(Instant now) {
  State& state = *state_;
  state.now = now;
  fail_overdue_tasks(state);
  if (state.next_sweep <= now) sweep(state);
  settle(state);

  Cluster& cluster = state.cluster;
  if (!cluster.to_locate.empty()) locate(state, std::exchange(cluster.to_locate, {}));
  if (!cluster.to_flush.empty() || cluster.acknowledge_at <= now) send_frames(state);
  if (!state.out.effects.empty() || !cluster.to_flush.empty()) at(state, now);
  if (next_heartbeat(state) <= now) send_heartbeat(state);
}

Instant Node::next_deadline() const {
  const State& state = *state_;
  const Instant next = std::min(
      {state.next_sweep, next_heartbeat(state), state.cluster.next_question, state.cluster.acknowledge_at});
  return state.timeouts.empty() ? next : std::min(next, std::get<Instant>(*state.timeouts.begin()));
}

Outbox& Node::outbox() { return state_->out; }
int64_t Node::store_free_bytes() const { return node::store_free_bytes(*state_); }
Census Node::census() const { return census_of(*state_); }
std::string Node::audit() const { return node::audit(*state_); }
Status Node::status() const { return status_of(*state_); }
Page Node::list(const Query& query) const { return node::list(*state_, query); }

}  // namespace rt::node
