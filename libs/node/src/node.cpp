#include "node/node.hpp"

#include "state.hpp"

namespace rt::node {
namespace {

/// Every event may have left something that a sweep must look at.
State& at(State& state, Instant now) {
  state.now = now;
  if (state.next_sweep == never) state.next_sweep = now + sweep_interval;
  return state;
}

void sweep(State& state) {
  const bool has_workers_to_watch = sweep_workers(state);
  const bool has_requests_to_watch = sweep_waiting(state);
  propagate(state);
  state.queue.tidy();
  const bool has_more = has_workers_to_watch || has_requests_to_watch || !state.waiting_allocations.empty();
  state.next_sweep = has_more ? state.now + sweep_interval : never;
}

}  // namespace

State::State(Config given)
    : config(std::move(given)),
      arena(config.store_bytes),
      supply(config),
      core_load(config.work_cores.size()) {}

Node::Node(Config config) : state_(std::make_unique<State>(std::move(config))) {}
Node::~Node() = default;

void Node::on_job(Instant now, JobId job, JobSpec spec) { start_job(at(*state_, now), job, std::move(spec)); }

void Node::on_stop_job(Instant now, JobId job, const std::string& reason) {
  if (const auto found = state_->jobs.find(job); found != state_->jobs.end())
    stop_job(at(*state_, now), found->second, reason);
}

void Node::on_worker_started(WorkerId worker, int pid) {
  if (Worker* known = find_worker(*state_, worker)) known->pid = pid;
}

void Node::on_message(Instant now, WorkerId worker, Bytes message) {
  Worker* sender = find_worker(*state_, worker);
  if (sender == nullptr || sender->phase == Worker::Phase::doomed) return;
  try {
    handle_message(at(*state_, now), *sender, message);
  } catch (const Failure& failure) {
    on_worker_broken(worker, failure.what());
  }
  propagate(*state_);
}

void Node::on_worker_broken(WorkerId worker, const std::string& reason) {
  Worker* broken = find_worker(*state_, worker);
  if (broken == nullptr || broken->phase == Worker::Phase::doomed) return;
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

void Node::on_name_claimed(Instant now, const ClaimName& claim, const std::optional<NameHolder>& holder) {
  node::on_name_claimed(at(*state_, now), claim, holder);
  propagate(*state_);
}

void Node::on_name_found(Instant now, const FindName& question, const std::optional<NameHolder>& holder) {
  node::on_name_found(at(*state_, now), question, holder);
}

void Node::step(Instant now) {
  State& state = *state_;
  state.now = now;
  fail_overdue_tasks(state);
  if (state.next_sweep <= now) sweep(state);
  // Granting a reservation resolves the work that is placed in it.
  do {
    propagate(state);
    dispatch(state);
  } while (!state.sealed.empty() || !state.unheld.empty());
  if (!state.waiting_allocations.empty()) retry_allocations(state);
  if (state.next_sweep == never && !state.out.effects.empty()) state.next_sweep = now + sweep_interval;
}

Instant Node::next_deadline() const {
  if (state_->timeouts.empty()) return state_->next_sweep;
  return std::min(state_->next_sweep, std::get<Instant>(*state_->timeouts.begin()));
}

Outbox& Node::outbox() { return state_->out; }
int64_t Node::store_free_bytes() const { return node::store_free_bytes(*state_); }
Status Node::status() const { return status_of(*state_); }
std::vector<Row> Node::list(Listing kind, JobId job, size_t limit) const {
  return node::list(*state_, kind, job, limit);
}

}  // namespace rt::node
