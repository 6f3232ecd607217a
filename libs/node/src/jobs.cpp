/// A job lasts as long as its driver, and takes all its work with it.

#include <fmt/core.h>

#include <algorithm>

#include "state.hpp"

namespace rt::node {
namespace {

/// For a driver that handles SIGTERM.
constexpr Duration stop_grace = 3s;
/// A fault that strikes every task must not bury the job's own output.
constexpr uint32_t notices_per_job = 50;

}  // namespace

void start_job(State& state, JobId id, JobSpec spec) {
  Job& job = state.jobs.emplace(id, Job{.id = id, .spec = std::move(spec)}).first->second;
  job.driver = start_worker(state, job, Worker::Role::driver, nullptr).id;
}

void stop_job(State& state, Job& job, const std::string& reason) {
  if (job.outcome || job.stop_reason) return;
  job.stop_reason = reason;
  Worker& driver = *find_worker(state, job.driver);
  if (driver.phase != Worker::Phase::serving) return;
  driver.phase = Worker::Phase::leaving;
  driver.deadline = state.now + stop_grace;
  state.out.effects.emplace_back(SignalWorker{driver.id, SignalWorker::With::terminate});
}

void end_job(State& state, Job& job, JobOutcome outcome) {
  job.outcome = std::move(outcome);
  if (job.plain_demand != nullptr) --std::exchange(job.plain_demand, nullptr)->users;
  const std::string ended = fmt::format("job {} has ended", number(job.id));

  std::vector<Object*> unfinished;
  for (const auto& [id, object] : state.objects) {
    if (object->job == job.id && (object->task != nullptr || object->actor)) unfinished.push_back(object);
  }
  // Newest first, so that withdrawing a call never lets a later one start.
  std::ranges::sort(unfinished, std::greater(),
                    [](const Object* each) { return each->task != nullptr ? each->task->sequence : 0; });
  for (Object* object : unfinished) {
    if (Task* task = object->task)
      fail(state, *task, FaultKind::cancelled, describe_request(*task) + " was cancelled: " + ended);
    if (Actor* actor = object->actor.get()) {
      end_actor(state, *actor, {FaultKind::actor_died, describe_actor(*actor) + " is gone: " + ended},
                Ending::graceful);
    }
  }
  for (const auto& [id, worker] : state.workers) {
    if (worker->job != &job || worker->role != Worker::Role::tasks) continue;
    worker->sent.empty() ? retire_worker(state, *worker) : kill_worker(state, *worker);
  }
}

void on_process_gone(State& state, Job& job) {
  if (--job.processes > 0) return;
  state.out.effects.emplace_back(JobEnded{job.id, *job.outcome, job.counts});
  state.jobs.erase(JobId{job.id});
}

void notify(State& state, Job& job, std::string text) {
  if (++job.notices > notices_per_job) return;
  if (job.notices == notices_per_job) text += "\n  no more such notices follow; see `rt list tasks`";
  state.out.effects.emplace_back(Notice{job.id, std::move(text)});
}

}  // namespace rt::node
