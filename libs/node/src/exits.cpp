/// Clearing up after a worker, and choosing one to kill when memory runs out.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

/// Such as "was killed by SIGSEGV on node a (pid 7)", and then any last words.
std::string describe_death(const State& state, const Worker& worker, const ExitCause& cause) {
  const std::string how = worker.offence.empty() ? cause.summary : "was killed because " + worker.offence;
  const bool needs_colon = !cause.last_words.empty() && cause.last_words.front() != '\n';
  return fmt::format("{} on node {} (pid {}){}{}", how, state.config.name, worker.pid,
                     needs_colon ? ": " : "", cause.last_words);
}

/// Tasks that were only sent ahead never started, so they cost no retry.
void recover_tasks(State& state, Worker& worker, ipc::Ticket first_unclaimed, const std::string& death) {
  if (Task* task = worker.loading) {
    take_from_worker(state, *task);
    requeue(state, *task);
  }
  while (Task* task = worker.sent.back()) {
    take_from_worker(state, *task);
    // A worker that cannot even start must not be tried for ever.
    const bool is_charged =
        task->ticket < first_unclaimed || (task->ticket == 0 && !worker.is_killed_for_memory);
    if (is_charged && task->result != nullptr) {
      retry_or_fail(state, *task,
                    worker.is_killed_for_memory ? FaultKind::out_of_memory : FaultKind::worker_crashed,
                    death);
    } else {
      requeue(state, *task);
    }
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

bool may_run_again(const Task& task) {
  return task.result != nullptr && (task.guest() ? task.guest()->may_retry : task.retries != 0);
}

}  // namespace

void on_worker_exit(State& state, Worker& worker, const ExitCause& cause) {
  const bool was_asked = worker.phase == Worker::Phase::leaving;
  worker.phase = Worker::Phase::doomed;
  std::erase(state.idle, &worker);
  set_blocked(state, worker, std::nullopt);

  Job& job = *worker.job;
  const std::string death = describe_death(state, worker, cause);
  if (Task* running = worker.sent.front()) running->rare.edit().cut_short = stint_so_far(state, *running);
  if (worker.actor != nullptr) on_actor_crash(state, worker, cause.first_unclaimed, death);
  recover_tasks(state, worker, cause.first_unclaimed, death);
  give_up_grant(state, worker);
  if (worker.role == Worker::Role::driver) end_job(state, job, outcome_of(state, worker, cause));

  for (const auto& [offset, size] : worker.unsealed_blocks) state.store.arena.free(offset, size);
  for (const auto& [id, body] : worker.pins) {
    if (body != nullptr) unpin(state, *body);
  }
  for (const auto& [id, count] : worker.holds) {
    Object& object = *find_object(state, id);
    object.holds -= count - 1;
    release(state, object);
  }
  const WorkerId id = worker.id;
  // Out of the table first, so that nothing more is given to it.
  const std::unique_ptr<Worker> gone = std::move(state.workers.find(id).value());
  state.workers.erase(id);
  state.store.has_news_for_loads = true;
  propagate(state);
  disown_submitted(state, worker, !was_asked);
  --job.processes;
}

void on_memory_pressure(State& state, const std::string& situation, const std::vector<WorkerMemory>& usage) {
  Worker* victim = nullptr;
  // The newest task that can run again has lost least. Failing that, whoever takes most.
  std::pair<uint64_t, uint64_t> best;
  for (const WorkerMemory& each : usage) {
    Worker* worker = find_worker(state, each.worker);
    if (worker == nullptr) continue;
    if (worker->phase == Worker::Phase::doomed) return;
    const Task* task = worker->role == Worker::Role::tasks ? worker->sent.front() : nullptr;
    const std::pair<uint64_t, uint64_t> rank{task != nullptr && may_run_again(*task) ? task->sequence : 0,
                                             each.bytes};
    if (victim != nullptr && rank <= best) continue;
    victim = worker;
    best = rank;
  }
  if (victim == nullptr) return;
  victim->is_killed_for_memory = true;
  victim->offence = fmt::format("memory ran short ({}; it used {})", situation, format_bytes(best.second));
  kill_worker(state, *victim);
  // What it finishes before the signal lands must not cost a retry.
  victim->is_ignored = false;
}

}  // namespace rt::node
