/// A job lasts as long as its driver, and takes all its work with it, on every node that has heard of it.

#include <fmt/core.h>

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

/// For a driver that handles SIGTERM.
constexpr Duration stop_grace = 3s;
/// How long a job's end waits for a node that is alive and does not answer.
constexpr Duration farewell_time = 8s;
/// A fault that strikes every task must not bury the job's own output.
constexpr uint32_t notices_per_job = 50;
/// Of letters to a job's home that are not yet acknowledged.
constexpr uint64_t output_backlog_bytes = 64 * limits::mib;

using That = letter::AboutJob::That;

bool is_home(const State& state, const Job& job) { return job.home == state.config.owner; }

void prepare(State& state, Job& job) {
  if (!job.is_admitted || job.setting || std::exchange(job.is_preparing, true)) return;
  state.out.effects.emplace_back(PrepareJob{job.id, job.spec, is_home(state, job), job.is_detached});
}

void admit(State& state, Job& job) {
  job.is_admitted = true;
  if (!job.outcome && !job.awaiting_setting.empty()) prepare(state, job);
}

void send_home(State& state, Job& job, size_t size, const letter::Letter& output) {
  Peer* home = peer_of(state, job.home);
  if (home == nullptr) return;
  // The notice itself comes this way, and is small.
  constexpr size_t small_bytes = limits::kib;
  if (home->outbox_bytes < output_backlog_bytes * (size <= small_bytes ? 2 : 1))
    return post(state, *home, output);
  if (std::exchange(job.has_dropped_output, true)) return;
  notify(
      state, job,
      fmt::format("some output of node {} is lost: it came faster than it could be sent", state.config.name));
}

void cancel_all_work(State& state, Job& job) {
  const std::string ended = fmt::format("job {} has ended", number(job.id));
  std::vector<Object*> unfinished;
  for (const auto& [id, object] : state.objects) {
    const bool is_work = object->task != nullptr || object->rare->lineage != nullptr || object->actor() ||
                         object->reservation();
    if (object->job == job.id && is_work) unfinished.push_back(&hold(*object));
  }
  // Newest first, so that withdrawing a call never lets a later one start.
  std::ranges::sort(unfinished, std::greater(), [](const Object* each) {
    return std::pair(each->task != nullptr ? each->task->sequence : 0, each->id);
  });
  for (Object* object : unfinished) {
    if (object->rare->lineage != nullptr) forget_lineage(state, *object);
    if (Task* task = object->task)
      fail(state, *task, FaultKind::cancelled, describe_request(*task) + " was cancelled: " + ended);
    if (object->reservation())
      end_reservation(state, *object, {FaultKind::cancelled, "the reservation is gone: " + ended});
    if (Actor* actor = object->actor()) {
      end_actor(state, *actor, {FaultKind::actor_died, describe_actor(*actor) + " is gone: " + ended},
                Ending::graceful);
    }
  }
  for (Object* object : unfinished) release(state, *object);
}

}  // namespace

Job* find_job(State& state, JobId id) {
  const auto found = state.jobs.find(id);
  return found == state.jobs.end() ? nullptr : &found->second;
}

Job& start_job(State& state, JobId id, JobSpec spec, bool is_detached) {
  if (is_detached) spec.part_of = {};
  Job& job = state.jobs.try_emplace(id, Job{id, state.config.owner, std::move(spec), is_detached, true})
                 .first->second;
  prepare(state, job);
  // So that it knows of nodes that have only just joined.
  send_heartbeat(state);
  return job;
}

void await_setting(State& state, Task& task) {
  Job& job = *task.job;
  if (job.setting && job.setting->error.empty()) return;
  // After a failure it is tried again, since a disk may have been full for a moment.
  job.setting.reset();
  prepare(state, job);
  ++task.unresolved;
  job.awaiting_setting.push_back(task.weak());
}

void on_job_prepared(State& state, Job& job, JobSetting setting) {
  if (!std::exchange(job.is_preparing, false)) return;
  const std::string error = setting.error;
  job.setting = std::move(setting);
  for (const WeakTask waiting : std::exchange(job.awaiting_setting, {})) {
    Task* task = waiting.get();
    if (task == nullptr) continue;
    error.empty() ? on_resolved(state, *task, nullptr)
                  : fail(state, *task, FaultKind::worker_crashed,
                         fmt::format("{} cannot run on node {}: {}", describe_request(*task),
                                     state.config.name, error));
  }
  if (!is_home(state, job) || job.outcome) return;
  if (!error.empty()) return end_job(state, job, {JobState::failed, 1, error});
  if (!job.is_detached) job.driver = start_worker(state, job, Worker::Role::driver, nullptr).id;
}

void introduce(State& state, Job& job, Peer& to) {
  if (to.owner == state.config.owner || to.owner == job.home || !job.introduced.insert(to.owner).second)
    return;
  if (is_home(state, job)) job.members.insert(to.owner);
  post(state, to, letter::Introduce{job.id, job.home, job.spec});
}

void on_letter(State& state, Peer& from, const letter::Introduce& introduce) {
  if (introduce.home == state.config.owner || peer_of(state, introduce.home) == nullptr) return;
  const auto [entry, is_new] =
      state.jobs.try_emplace(introduce.job, Job{introduce.job, introduce.home, introduce.spec});
  entry->second.introduced.insert(from.owner);
  if (from.owner == entry->second.home) return admit(state, entry->second);
  if (is_new) post(state, introduce.home, letter::AboutJob{introduce.job, That::joined});
}

void on_letter(State& state, Peer& from, const letter::AboutJob& about) {
  Job* job = find_job(state, about.job);
  if (about.that == That::joined && (job == nullptr || job->outcome))
    return post(state, from, letter::AboutJob{about.job, That::ended});
  if (job == nullptr) return;
  if (about.that == That::ended && job->home == from.owner) return end_job(state, *job, {});
  if (about.that == That::admitted && job->home == from.owner) return admit(state, *job);
  if (about.that == That::joined) {
    job->members.insert(from.owner);
    return post(state, from, letter::AboutJob{about.job, That::admitted});
  }
  if (about.that != That::left) return;
  job->members.erase(from.owner);
  add_to(job->members_counts, about.counts);
}

void stop_job(State& state, Job& job, const std::string& reason) {
  if (job.outcome || job.stop_reason || !is_home(state, job)) return;
  job.stop_reason = reason;
  Worker* driver = find_worker(state, job.driver);
  if (driver == nullptr) return end_job(state, job, {JobState::stopped, job.is_detached ? 0 : 1, reason});
  if (driver->phase != Worker::Phase::serving) return;
  driver->phase = Worker::Phase::leaving;
  driver->deadline = state.now + stop_grace;
  state.out.effects.emplace_back(SignalWorker{driver->id, SignalWorker::With::terminate});
}

void end_job(State& state, Job& job, JobOutcome outcome) {
  if (job.outcome) return;
  job.outcome = std::move(outcome);
  job.farewell_deadline = state.now + farewell_time;
  ++state.ended_jobs;
  if (job.plain_demand != nullptr) --std::exchange(job.plain_demand, nullptr)->users;
  cancel_all_work(state, job);
  for (const Owner member : job.members) post(state, member, letter::AboutJob{job.id, That::ended});
  for (const auto& [id, worker] : state.workers) {
    if (worker->job != &job || worker->role != Worker::Role::tasks) continue;
    worker->sent.empty() ? retire_worker(state, *worker) : kill_worker(state, *worker);
  }
}

bool reap_jobs(State& state) {
  for (const auto& [id, reason] : std::exchange(state.cluster.jobs_to_end, {})) {
    if (Job* job = find_job(state, id))
      end_job(state, *job, {JobState::stopped, 0, std::string(first_line(reason))});
  }
  if (state.ended_jobs == 0) return false;
  state.ended_jobs -= std::erase_if(state.jobs, [&](const auto& entry) {
    const Job& job = entry.second;
    if (!job.outcome || job.processes > 0 || job.is_preparing) return false;
    if (!job.members.empty() && state.now < job.farewell_deadline) return false;
    if (is_home(state, job)) {
      state.out.effects.emplace_back(JobEnded{job.id, *job.outcome, counts_of(state, job)});
    } else {
      if (job.setting) state.out.effects.emplace_back(JobLeft{job.id});
      post(state, job.home, letter::AboutJob{job.id, That::left, counts_of(state, job)});
    }
    return true;
  });
  return state.ended_jobs > 0;
}

void notify(State& state, Job& job, std::string text) {
  if (std::exchange(job.last_notice, text) == text || ++job.notices > notices_per_job) return;
  if (job.notices == notices_per_job) text += "\n  no more such notices follow; see `rt list tasks`";
  state.out.effects.emplace_back(Notice{job.id, std::move(text)});
}

void on_output(State& state, Job& job, std::string records) {
  const size_t size = records.size();
  send_home(state, job, size, letter::Output{job.id, std::move(records)});
}

void publish(State& state, Job& job, Published published) {
  published.job = job.shown_id();
  if (is_home(state, job)) return void(state.out.effects.emplace_back(std::move(published)));
  const size_t size = published.record.size();
  send_home(state, job, size, letter::Publish{job.id, published.pid, std::move(published.record)});
}

void on_letter(State& state, Peer& from, const letter::Publish& letter) {
  Job* job = find_job(state, letter.job);
  if (job != nullptr && is_home(state, *job))
    publish(state, *job, {letter.job, from.owner.node, letter.pid, letter.record});
}

void on_letter(State& state, Peer&, const letter::Output& output) {
  const Job* job = find_job(state, output.job);
  if (job != nullptr && is_home(state, *job))
    state.out.effects.emplace_back(AppendLog{output.job, output.records});
}

}  // namespace rt::node
