/// Counts tasks and remembers how they ended. It is on the hot path, so a success allocates nothing.

#include "steps.hpp"

namespace rt::node {
namespace {

/// Past this, those of the oldest jobs that have ended go.
constexpr size_t most_tallies = 10'000;
constexpr size_t kept_error_bytes = 4 * limits::kib;

void trim_tallies(State& state) {
  auto& tallies = state.past.tallies;
  std::optional<JobId> leaving;
  for (auto entry = tallies.begin(); entry != tallies.end();) {
    const auto [job, key] = entry->first;
    if (job != leaving && tallies.size() <= most_tallies) return;
    if (state.jobs.contains(job)) {
      ++entry;
      continue;
    }
    leaving = job;
    function_of(state, key).latest_tally = nullptr;
    entry = tallies.erase(entry);
  }
}

ObjectId awaited_last(const Task& task) {
  ObjectId last;
  for (const Object* dependency : task.dependencies) {
    last = dependency->id;
    if (static_cast<uint32_t>(IdHash()(last)) == task.last_resolved) break;
  }
  return last;
}

void record(PastTask& past, const Task& task, const Object& result, const Stint& stint) {
  past.id = result.id;
  past.after = awaited_last(task);
  past.function = task.function;
  past.ready_at = task.queued_at;
  past.stint = stint;
  past.job = task.job->shown_id();
  past.attempt = task.attempt;
  past.submitter_pid = task.submitter != nullptr ? task.submitter->pid : 0;
  past.fault = result.fault;
  past.is_method = task.kind == Task::Kind::method;
  if (!past.custom_name.empty() || !task.rare->custom_name.empty()) past.custom_name = task.rare->custom_name;
}

void record_failure(State& state, Tally& tally, const Task& task, const Object& result, const Stint& stint) {
  const bool is_cause = !result.is_inherited && result.fault != FaultKind::cancelled;
  FailedTask& past = (is_cause ? state.past.causes : state.past.consequences).next();
  record(past, task, result, stint);
  past.error = as_text(result.data.view()).substr(0, kept_error_bytes);
  if (tally.has_own_failure || (tally.first_failure && !is_cause)) return;
  tally.first_failure = std::make_unique<FailedTask>(past);
  tally.has_own_failure = is_cause;
}

}  // namespace

Tally& tally_of(State& state, const Task& task) {
  Function& function = *task.function;
  if (function.latest_tally != nullptr && function.latest_job == task.job->id) return *function.latest_tally;
  const auto [entry, is_new] = state.past.tallies.try_emplace({task.job->id, function.key});
  entry->second.shown_job = task.job->shown_id();
  entry->second.function = &function;
  if (is_new) trim_tallies(state);
  function.latest_job = task.job->id;
  return *(function.latest_tally = &entry->second);
}

TaskCounts counts_of(const State& state, const Job& job) {
  TaskCounts counts = job.members_counts;
  const auto& tallies = state.past.tallies;
  for (auto entry = tallies.lower_bound({job.id, 0}); entry != tallies.end() && entry->first.first == job.id;
       ++entry) {
    add_to(counts, entry->second.counts);
  }
  return counts;
}

void remember(State& state, const Task& task, const Object& result, const Stint& stint) {
  Tally& tally = tally_of(state, task);
  const bool has_failed = result.fault != FaultKind::none;
  if (!task.is_rebuild) ++(has_failed ? tally.counts.failed : tally.counts.finished);
  tally.run_time = std::min(tally.run_time, Duration::max() - stint.run_time) + stint.run_time;
  has_failed ? record_failure(state, tally, task, result, stint)
             : record(state.past.finished.next(), task, result, stint);
}

}  // namespace rt::node
