/// Worker processes: starting them, sending them work, and taking it back.

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

/// For destructors and buffered output.
constexpr Duration retirement_grace = 2s;
/// How long a worker may be idle, if there are more idle ones than CPUs or it may be holding GPU memory.
constexpr Duration surplus_idle_time = 1s;
/// Past this, a Run leaves out further inline values and the worker asks for them.
constexpr size_t run_inline_bytes = limits::mib;

void remove_from(std::vector<Worker*>& workers, const Worker& worker) {
  const auto found = std::find(workers.rbegin(), workers.rend(), &worker);
  if (found != workers.rend()) workers.erase(std::next(found).base());
}

void update_lending(State& state, Worker& worker) {
  if (worker.grant) set_lent(state, *worker.grant, worker.blocked.has_value());
}

}  // namespace

Worker* find_worker(const State& state, WorkerId id) {
  const auto found = state.workers.find(id);
  return found == state.workers.end() ? nullptr : found->second.get();
}

Worker& start_worker(State& state, Job& job, Worker::Role role, const Grant* grant) {
  const WorkerId id{++state.last_worker};
  Worker& worker = *state.workers.emplace(id, std::make_unique<Worker>()).first->second;
  worker.id = id;
  worker.job = &job;
  worker.role = role;
  if (grant != nullptr) {
    worker.devices = grant->devices;
    worker.cores = grant->cores;
    worker.threads = grant->bundle->threads();
  }
  ++job.processes;

  ipc::Assign assign{.job = job.shown_id(),
                     .owner = state.config.owner,
                     .node_name = state.config.name,
                     .node_address = state.config.address,
                     .first_serial = ++state.last_serial_block * serials_per_block,
                     .submit_budget_bytes = state.config.submit_budget_bytes,
                     .library = job.setting->library,
                     .directory = job.setting->directory,
                     .environment = job.setting->environment,
                     .is_driver = role == Worker::Role::driver,
                     .argv = job.spec.argv,
                     .threads = worker.threads,
                     .cores = worker.cores.empty() ? state.config.work_cores : worker.cores};
  for (const uint32_t device : worker.devices) assign.gpu_ids.push_back(state.config.gpus[device].id);
  state.out.effects.emplace_back(StartWorker{id, job.id, assign.is_driver});
  state.out.send(id, assign);
  return worker;
}

Worker& lease_worker(State& state, Job& job, Grant grant) {
  const auto suits = [&](const Worker* worker) {
    return worker->job == &job && worker->threads == grant.bundle->threads() &&
           worker->devices == grant.devices && worker->cores == grant.cores;
  };
  const auto found = std::find_if(state.idle.rbegin(), state.idle.rend(), suits);
  Worker& worker =
      found != state.idle.rend() ? **found : start_worker(state, job, Worker::Role::tasks, &grant);
  remove_from(state.idle, worker);
  state.busy.push_back(&worker);
  worker.grant = std::move(grant);
  update_lending(state, worker);
  return worker;
}

void give_up_grant(State& state, Worker& worker) {
  if (!worker.grant) return;
  return_grant(state, *worker.grant);
  worker.grant.reset();
  if (worker.role == Worker::Role::tasks) remove_from(state.busy, worker);
}

void end_lease_if_done(State& state, Worker& worker) {
  if (!worker.sent.empty() || worker.loading != nullptr || !worker.grant ||
      worker.phase != Worker::Phase::serving)
    return;
  give_up_grant(state, worker);
  worker.deadline = state.now + surplus_idle_time;
  state.idle.push_back(&worker);
}

void send_task(State& state, Worker& worker, Task& task) {
  task.phase = Task::Phase::sent;
  task.worker = &worker;
  task.ticket = worker.next_ticket++;
  if (task.rare) {
    task.rare.edit().yielded = task.rare.edit().parked_yield = 0;
    task.rare.edit().cut_short.reset();
  }

  ipc::Run& run = state.scratch_run;
  run.ticket = task.ticket;
  run.id = task.guest() ? task.guest()->id : task.result != nullptr ? task.result->id : ObjectId{};
  run.function = task.function->key;
  run.signature = task.function->signature;
  run.attempt = task.attempt;
  run.timed = task.rare->timeout > Duration::zero();
  // Another job may have no such method, and needs the name to say so.
  run.name = task.job != worker.job ? task.name() : task.rare->custom_name;
  run.actor = task.kind == Task::Kind::constructor ? std::optional(task.actor->setup) : std::nullopt;
  run.arguments = task.arguments.view();
  run.arguments_are_stored = task.arguments_are_stored;
  run.dependencies.clear();
  size_t inline_bytes = 0;
  const auto add = [&](Object& dependency) {
    ipc::Value value{.data = dependency.data.view()};
    if (dependency.body() != nullptr) {
      task.rare.edit().pinned.push_back(&pin(state, *dependency.body()));
      value.block = dependency.body()->storage()->block();
    }
    inline_bytes += value.data.size();
    const bool fits = value.block || inline_bytes <= run_inline_bytes;
    run.dependencies.push_back({dependency.id, fits ? std::optional(value) : std::nullopt});
  };
  for (Object* dependency : task.dependencies) add(*dependency);
  if (run.actor) run.actor->restores = task.actor->saved != nullptr;
  if (run.actor && run.actor->restores) add(*task.actor->saved);
  task.sent_bytes = state.out.send(worker.id, run);
  worker.sent_bytes += task.sent_bytes;
  if (worker.sent.empty()) worker.front_since = state.now;
  worker.sent.push_back(&task);
}

Task& sent_task(Worker& worker, ipc::Ticket ticket) {
  if (const auto found = worker.deferred.find(ticket); found != worker.deferred.end()) return *found->second;
  for (Task* task = worker.sent.front(); task != nullptr; task = Line::after(task)) {
    if (task->ticket == ticket) return *task;
  }
  throw Failure("it spoke of a task that it does not have");
}

Stint stint_so_far(const State& state, const Task& task) {
  const Worker* worker = task.worker;
  if (worker == nullptr) return task.rare->cut_short.value_or(Stint{state.now});
  const Instant began = worker->sent.front() == &task ? worker->front_since : state.now;
  return {began, state.now - began, worker->pid};
}

void take_from_worker(State& state, Task& task) {
  Worker& worker = *std::exchange(task.worker, nullptr);
  if (task.rare->pinned.size() > 0) {
    for (Object* body : std::exchange(task.rare.edit().pinned, {})) unpin(state, *body);
  }
  if (task.phase == Task::Phase::loading) {
    worker.loading = nullptr;
    state.store.has_news_for_loads = true;
  } else if (task.phase == Task::Phase::deferred) {
    worker.deferred.erase(task.ticket);
  } else {
    if (worker.sent.front() == &task) worker.front_since = state.now;
    worker.sent.remove(&task);
    worker.sent_bytes -= task.sent_bytes;
  }
  task.phase = Task::Phase::waiting;
  if (task.rare->deadline != never)
    state.timeouts.erase({std::exchange(task.rare.edit().deadline, never), task.sequence, &task});
}

void recall(State& state, Worker& worker) {
  ++worker.recalls_pending;
  state.out.effects.emplace_back(Recall{worker.id, worker.next_ticket});
}

void on_recalled(State& state, Worker& worker, ipc::Ticket first, ipc::Ticket end) {
  --worker.recalls_pending;
  state.store.has_news_for_loads = true;
  const Task* last = worker.sent.back();
  // What is loading came after all that was sent, and must stay behind what comes back.
  if (worker.loading != nullptr && worker.loading->kind == Task::Kind::method && last != nullptr &&
      last->ticket >= first) {
    Task& behind = *worker.loading;
    take_from_worker(state, behind);
    requeue(state, behind);
  }
  for (Task* task = worker.sent.back(); task != nullptr && task->ticket >= first;) {
    Task& taken = *std::exchange(task, task->in_line.previous);
    if (taken.ticket >= end) continue;
    take_from_worker(state, taken);
    requeue(state, taken);
  }
  if (worker.actor != nullptr) return send_calls(state, *worker.actor);
  if (worker.role != Worker::Role::tasks) return;
  // With its ring read and the rest taken back, the worker is running just this task.
  const Task* running = worker.sent.front();
  if (running != nullptr && running->result == nullptr && running->ticket < first)
    return kill_worker(state, worker);
  end_lease_if_done(state, worker);
}

void retire_worker(State& state, Worker& worker) {
  if (worker.phase != Worker::Phase::serving) return;
  remove_from(state.idle, worker);
  worker.phase = Worker::Phase::leaving;
  worker.deadline = state.now + retirement_grace;
  state.out.send(worker.id, ipc::Retire{});
}

void kill_worker(State& state, Worker& worker) {
  worker.is_ignored = true;
  if (std::exchange(worker.phase, Worker::Phase::doomed) == Worker::Phase::doomed) return;
  remove_from(state.idle, worker);
  state.out.effects.emplace_back(SignalWorker{worker.id, SignalWorker::With::kill});
}

void set_blocked(State& state, Worker& worker, std::optional<ipc::Blocked> blocked) {
  const bool was_blocked = std::exchange(worker.blocked, blocked).has_value();
  if (blocked && blocked->on_budget) {
    for (Task* task : worker.submitted.items()) mark_wanted(state, *task);
  }
  if (was_blocked == blocked.has_value()) return;
  update_lending(state, worker);
  if (worker.role != Worker::Role::tasks) return;
  blocked ? ++state.blocked_task_workers : --state.blocked_task_workers;
  if (blocked && worker.sent.size() > 1) recall(state, worker);
}

bool sweep_workers(State& state) {
  bool has_more = false;
  for (const auto& [id, worker] : state.workers) {
    if (worker->phase != Worker::Phase::leaving) continue;
    has_more = true;
    if (worker->deadline <= state.now) kill_worker(state, *worker);
  }
  // What was sent ahead must not wait behind a task that turned out to be long.
  for (Worker* worker : state.busy) {
    if (worker->sent.size() < 2) continue;
    has_more = true;
    if (std::exchange(worker->ticket_at_sweep, worker->sent.front()->ticket) != worker->sent.front()->ticket)
      continue;
    worker->is_brisk = false;
    recall(state, *worker);
  }
  const size_t kept = std::max<Amount>(1, state.config.total.cpus / one_unit);
  for (Worker* worker : std::vector(state.idle)) {
    if (state.idle.size() <= kept && worker->devices.empty()) continue;
    has_more = true;
    if (worker->deadline <= state.now) retire_worker(state, *worker);
  }
  return has_more;
}

}  // namespace rt::node
