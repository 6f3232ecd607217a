// A job's life: it is added, waits its turn, ends, and at last leaves the history.
#include <fmt/core.h>

#include "state.hpp"

namespace rt::control {
namespace {

constexpr int32_t lost_job_exit_code = 1;

/// The history is for people to read, so a command line of megabytes is cut short.
std::vector<std::string> shortened(std::vector<std::string> argv, size_t budget_bytes) {
  for (size_t i = 0; i < argv.size(); ++i) {
    if (argv[i].size() >= budget_bytes) {
      argv[i] = argv[i].substr(0, budget_bytes) + "...";
      argv.resize(i + 1);
      break;
    }
    budget_bytes -= argv[i].size() + 1;
  }
  return argv;
}

bool has_free_turn(const State& state) {
  return state.bounds.admitted_jobs == 0 || state.jobs.admitted_count() < state.bounds.admitted_jobs;
}

const JobRecord& add(State& state, JobRecord job) {
  job.id = JobId{++state.cluster.last_job};
  job.started_ms = state.date_ms;
  state.next.changes.emplace_back(state.cluster);
  state.jobs.put(job, state.next.changes);
  return *state.jobs.find(job.id);
}

void forget(State& state, JobId job) {
  const JobRecord& record = *state.jobs.find(job);
  state.next.forgotten.push_back({job, record.submission_id.empty() ? record.owner.node : NodeId{}});
  state.jobs.erase(job, state.next.changes);
}

std::optional<JobId> next_to_forget(const State& state, JobId just_ended) {
  const JobTable& jobs = state.jobs;
  const bool lacks_room = jobs.library_bytes() > state.bounds.stored_library_bytes;
  // Its submitter is still reading the log of the job that has just ended.
  const auto may_go = [&](std::optional<JobId> job, size_t count) {
    return job && job != just_ended && (lacks_room || count > state.bounds.ended_jobs);
  };
  if (may_go(jobs.first_part_to_end(), jobs.ended_part_count())) return jobs.first_part_to_end();
  return may_go(jobs.first_to_end(), jobs.ended_count()) ? jobs.first_to_end() : std::nullopt;
}

void trim_history(State& state, JobId just_ended) {
  while (const std::optional<JobId> job = next_to_forget(state, just_ended)) forget(state, *job);
}

void add_counts(TaskCounts& sum, const TaskCounts& more) {
  sum.submitted += more.submitted;
  sum.finished += more.finished;
  sum.failed += more.failed;
  sum.retried += more.retried;
}

void credit_parent(State& state, JobId id, const TaskCounts& tasks) {
  if (const JobRecord* found = state.jobs.find(id)) {
    JobRecord parent = *found;
    add_counts(parent.tasks, tasks);
    state.jobs.put(parent, state.next.changes);
  }
}

/// A part is kept only for its submitter, which reads its log, and which ends with the parent.
void forget_ended_parts(State& state, JobId parent) {
  if (const JobRecord* job = state.jobs.find(parent); job != nullptr && job->running()) return;
  for (const JobId part : state.jobs.parts_of(parent)) {
    if (!state.jobs.find(part)->running()) forget(state, part);
  }
}

void end_job(State& state, FinishJob ending) {
  const JobId id = ending.job;
  JobOutcome& outcome = ending.outcome;
  outcome.message.resize(std::min(outcome.message.size(), limits::error_text_bytes));
  JobRecord job = *state.jobs.find(id);
  job.queued = false;
  job.outcome = std::move(outcome);
  add_counts(job.tasks, ending.tasks);
  job.last_output = std::move(ending.last_output);
  job.ended_ms = state.date_ms;
  state.jobs.put(job, state.next.changes);
  state.names.release_all_of(id, state.next.changes);
  credit_parent(state, job.parent, ending.tasks);
  forget_ended_parts(state, job.parent == JobId{} ? id : job.parent);
  trim_history(state, id);
}

std::optional<Refused> check_limits(const State& state, const AddJob& request) {
  if (std::max(request.library.bytes.size(), request.files.bytes.size()) > limits::library_bytes) {
    return Refused{fmt::format("a job's library and its working folder may have at most {} MiB each",
                               limits::library_bytes / limits::mib)};
  }
  if (state.jobs.running_count() >= state.bounds.running_jobs) {
    return Refused{
        fmt::format("{} jobs are running or queued, which is the limit", state.bounds.running_jobs)};
  }
  return std::nullopt;
}

}  // namespace

Answer on_request(State& state, AddJob& request) {
  if (!state.nodes.is_alive(request.owner)) return Refused{fence(state, request.owner).reason};
  if (const JobRecord* earlier = state.jobs.find_by_request(request.owner, false, request.request_id)) {
    return *earlier;
  }
  if (std::optional<Refused> refusal = check_limits(state, request)) return *refusal;
  if (const JobRecord* holder = state.jobs.find_by_submission(request.submission_id)) {
    return Refused{
        fmt::format("job {} has the submission id `{}` already\n  choose another, or delete that job",
                    number(holder->id), request.submission_id)};
  }
  const JobRecord* parent = state.jobs.find(request.parent);
  if (request.parent != JobId{} && (parent == nullptr || !parent->running())) {
    return Refused{
        fmt::format("this would be a part of job {}, which has ended\n  unset RT_JOB for a job of its own",
                    number(request.parent))};
  }
  JobRecord job{.name = request.name.substr(0, limits::name_bytes),
                .argv = shortened(std::move(request.argv), state.bounds.argv_bytes),
                .library_hash = request.library.hash,
                .library_bytes = request.library.bytes.size(),
                .files_hash = request.files.hash,
                .files_bytes = request.files.bytes.size(),
                .owner = request.owner,
                .request_id = request.request_id,
                .priority = request.priority,
                // A part has its parent's turn, and would wait for ever behind that.
                .queued = parent == nullptr && !has_free_turn(state),
                .submission_id = request.submission_id,
                .submission = request.submission,
                .parent = request.parent};
  if (parent != nullptr && job.files_hash.empty()) {
    job.files_hash = parent->files_hash;
    job.files_bytes = parent->files_bytes;
  }
  for (PutLibrary* put : {&request.library, &request.files}) {
    if (!put->hash.empty() && !state.jobs.has_library(put->hash))
      state.next.changes.emplace_back(std::move(*put));
  }
  return add(state, std::move(job));
}

Answer on_request(State& state, FinishJob& request) {
  if (request.outcome.state == JobState::running) return Refused{"a job cannot end in the state `running`"};
  const JobRecord* job = state.jobs.find(request.job);
  if (job != nullptr && job->running()) end_job(state, std::move(request));
  admit_jobs(state);
  return Nothing{};
}

Answer on_request(State& state, DeleteJob& request) {
  const JobRecord* job = state.jobs.find(request.job);
  if (job != nullptr && job->running()) {
    return Refused{fmt::format("job {0} is still {1}\n  stop it first, with `rt job stop {0}`",
                               number(job->id), job->queued ? "queued" : "running")};
  }
  if (job != nullptr) forget(state, job->id);
  return Nothing{};
}

void fail_jobs_of(State& state, Owner owner, const std::string& message) {
  for (const JobId job : state.jobs.running_on(owner)) {
    end_job(state, {job, {JobState::failed, lost_job_exit_code, message}});
  }
  admit_jobs(state);
}

void admit_jobs(State& state) {
  while (has_free_turn(state)) {
    const std::optional<JobId> first = state.jobs.first_in_queue();
    if (!first) return;
    JobRecord job = *state.jobs.find(*first);
    job.queued = false;
    job.started_ms = state.date_ms;
    state.jobs.put(job, state.next.changes);
  }
}

const JobRecord* detach(State& state, const talk::Claim& claim) {
  const ObjectId id = claim.holder.id;
  if (const JobRecord* earlier = state.jobs.find_by_request(id.owner, true, id.serial)) {
    return earlier->running() ? earlier : nullptr;
  }
  if (state.jobs.running_count() >= state.bounds.running_jobs) return nullptr;
  const JobRecord& creator = *state.jobs.find(claim.holder.job);
  return &add(state, {.name = claim.name,
                      .library_hash = creator.library_hash,
                      .library_bytes = creator.library_bytes,
                      .files_hash = creator.files_hash,
                      .files_bytes = creator.files_bytes,
                      .owner = id.owner,
                      .request_id = id.serial,
                      .priority = creator.priority,
                      .detached = true});
}

}  // namespace rt::control
