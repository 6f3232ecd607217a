/// Worker processes: starting them, sending them work, taking it back, and clearing up after them.

#include <fmt/core.h>

#include <algorithm>

#include "state.hpp"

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

void give_up_grant(State& state, Worker& worker) {
  if (!worker.grant) return;
  return_grant(state, *worker.grant);
  worker.grant.reset();
  if (worker.role == Worker::Role::tasks) remove_from(state.busy, worker);
}

/// Such as "was killed by SIGSEGV on node a (pid 7)", and then any last words.
std::string describe_death(const State& state, const Worker& worker, const ExitCause& cause) {
  const std::string how = worker.offence.empty() ? cause.summary : "was killed because " + worker.offence;
  const bool needs_colon = !cause.last_words.empty() && cause.last_words.front() != '\n';
  return fmt::format("{} on node {} (pid {}){}{}", how, state.config.name, worker.pid,
                     needs_colon ? ": " : "", cause.last_words);
}

/// Tasks that were only sent ahead never started, so they cost no retry.
void recover_tasks(State& state, Worker& worker, ipc::Ticket first_unclaimed, const std::string& death) {
  while (Task* task = worker.sent.back()) {
    take_from_worker(state, *task);
    // A worker that cannot even start must not be tried for ever.
    const bool has_begun = task->ticket < std::max<ipc::Ticket>(first_unclaimed, 1);
    if (has_begun && !spend_retry(*task)) {
      const std::string attempts =
          task->attempt > 0 ? fmt::format("after {} attempts, ", task->attempt + 1) : "";
      fail(state, *task, FaultKind::worker_crashed, fmt::format("{}`{}` {}", attempts, task->name(), death));
      continue;
    }
    if (has_begun && task->attempt == 1) {
      notify(state, *task->job, fmt::format("`{}` {}; running it again", task->name(), first_line(death)));
    }
    requeue(state, *task);
  }
}

/// Newest first, so that cancelling a task frees the results that only it wanted.
void disown_submitted(State& state, Worker& worker, bool cancels_unheld) {
  while (Task* task = worker.submitted.back()) {
    worker.submitted.remove(task);
    task->submitter = nullptr;
    if (!cancels_unheld || task->result == nullptr || task->result->holds > 1) continue;
    fail(state, *task, FaultKind::cancelled,
         fmt::format("`{}` was cancelled, since its submitter died", task->name()));
    propagate(state);
  }
}

JobOutcome outcome_of(const State& state, const Worker& driver, const ExitCause& cause) {
  if (driver.job->stop_reason) return {JobState::stopped, cause.code, *driver.job->stop_reason};
  if (cause.code == 0) return {JobState::succeeded, 0, ""};
  if (cause.by_signal || driver.pid == 0)
    return {JobState::failed, cause.code, "`main` " + describe_death(state, driver, cause)};
  return {JobState::failed, cause.code, cause.last_words};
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

  ipc::Assign assign{.job = job.id,
                     .owner = state.config.owner,
                     .node_name = state.config.name,
                     .first_serial = ++state.last_serial_block * serials_per_block,
                     .submit_budget_bytes = state.config.submit_budget_bytes,
                     .library = job.spec.library,
                     .directory = job.spec.directory,
                     .environment = job.spec.environment,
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

void end_lease_if_done(State& state, Worker& worker) {
  if (!worker.sent.empty() || !worker.grant || worker.phase != Worker::Phase::serving) return;
  give_up_grant(state, worker);
  worker.deadline = state.now + surplus_idle_time;
  state.idle.push_back(&worker);
}

void send_task(State& state, Worker& worker, Task& task) {
  task.phase = Task::Phase::sent;
  task.worker = &worker;
  task.ticket = worker.next_ticket++;

  ipc::Run& run = state.scratch_run;
  run.ticket = task.ticket;
  run.id = task.result != nullptr ? task.result->id : ObjectId{};
  run.function = task.function->key;
  run.signature = task.function->signature;
  run.attempt = task.attempt;
  run.timed = task.timeout > Duration::zero();
  run.name = task.custom_name;
  run.actor = task.kind == Task::Kind::constructor ? std::optional(task.actor->setup) : std::nullopt;
  run.arguments = task.arguments.view();
  run.arguments_are_stored = task.arguments_are_stored;
  run.dependencies.clear();
  size_t inline_bytes = 0;
  for (const Object* dependency : task.dependencies) {
    inline_bytes += dependency->data.size();
    const bool fits = dependency->block || inline_bytes <= run_inline_bytes;
    run.dependencies.push_back({dependency->id, fits ? std::optional(dependency->value()) : std::nullopt});
  }
  task.sent_bytes = state.out.send(worker.id, run);
  worker.sent_bytes += task.sent_bytes;
  worker.sent.push_back(&task);
}

Task& sent_task(Worker& worker, ipc::Ticket ticket) {
  if (const auto found = worker.deferred.find(ticket); found != worker.deferred.end()) return *found->second;
  for (Task* task = worker.sent.front(); task != nullptr; task = Line::after(task)) {
    if (task->ticket == ticket) return *task;
  }
  throw Failure("it spoke of a task that it does not have");
}

void take_from_worker(State& state, Task& task) {
  Worker& worker = *std::exchange(task.worker, nullptr);
  if (task.phase == Task::Phase::deferred) {
    worker.deferred.erase(task.ticket);
  } else {
    worker.sent.remove(&task);
    worker.sent_bytes -= task.sent_bytes;
  }
  task.phase = Task::Phase::waiting;
  if (task.deadline != never)
    state.timeouts.erase({std::exchange(task.deadline, never), task.sequence, &task});
}

void recall(State& state, Worker& worker) {
  ++worker.recalls_pending;
  state.out.effects.emplace_back(Recall{worker.id, worker.next_ticket});
}

void on_recalled(State& state, Worker& worker, ipc::Ticket first, ipc::Ticket end) {
  --worker.recalls_pending;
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

void on_worker_exit(State& state, Worker& worker, const ExitCause& cause) {
  const bool was_asked = worker.phase == Worker::Phase::leaving;
  worker.phase = Worker::Phase::doomed;
  remove_from(state.idle, worker);
  set_blocked(state, worker, std::nullopt);

  Job& job = *worker.job;
  const std::string death = describe_death(state, worker, cause);
  if (worker.actor != nullptr) on_actor_crash(state, worker, cause.first_unclaimed, death);
  recover_tasks(state, worker, cause.first_unclaimed, death);
  give_up_grant(state, worker);
  if (worker.role == Worker::Role::driver) end_job(state, job, outcome_of(state, worker, cause));

  for (const auto& [offset, size] : worker.unsealed_blocks) state.arena.free(offset, size);
  for (const auto& [id, held] : worker.holds) {
    held.object->holds -= held.count - 1;
    release(state, *held.object);
  }
  propagate(state);
  disown_submitted(state, worker, !was_asked);
  state.workers.erase(WorkerId{worker.id});
  on_process_gone(state, job);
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
