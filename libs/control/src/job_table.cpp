#include "control/job_table.hpp"

#include <algorithm>

namespace rt::control {
namespace {

std::pair<int64_t, JobId> place_in_history(const JobRecord& job) {
  return {std::max(job.started_ms, job.ended_ms), job.id};
}

}  // namespace

const JobRecord* JobTable::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : &found->second;
}

const JobRecord* JobTable::find_by_request(Owner owner, uint64_t request_id) const {
  const auto found = by_request_.find({owner, request_id});
  return found == by_request_.end() ? nullptr : find(found->second);
}

std::vector<JobRecord> JobTable::newest(size_t limit) const {
  std::vector<JobRecord> jobs;
  for (auto at = jobs_.rbegin(); at != jobs_.rend() && jobs.size() < limit; ++at) jobs.push_back(at->second);
  std::ranges::reverse(jobs);
  return jobs;
}

std::vector<JobId> JobTable::running_on(Owner owner) const {
  std::vector<JobId> ids;
  for (auto at = by_request_.lower_bound({owner, 0}); at != by_request_.end() && at->first.first == owner;
       ++at) {
    if (jobs_.at(at->second).running()) ids.push_back(at->second);
  }
  return ids;
}

std::optional<JobId> JobTable::first_to_end() const {
  return ended_.empty() ? std::nullopt : std::optional(ended_.begin()->second);
}

void JobTable::add(const JobRecord& job, PutLibrary library, Changes& changes) {
  if (!library_users_.contains(job.library_hash)) changes.emplace_back(std::move(library));
  changes.emplace_back(job);
  load(job);
}

void JobTable::finish(JobId id, JobOutcome outcome, TaskCounts tasks, int64_t ended_ms, Changes& changes) {
  JobRecord& job = jobs_.at(id);
  job.outcome = std::move(outcome);
  job.tasks = tasks;
  job.ended_ms = ended_ms;
  ended_.insert(place_in_history(job));
  changes.emplace_back(job);
}

void JobTable::erase(JobId id, Changes& changes) {
  const JobRecord job = std::move(jobs_.extract(id).mapped());
  by_request_.erase({job.owner, job.request_id});
  ended_.erase(place_in_history(job));
  changes.emplace_back(EraseJob{id});
  if (--library_users_[job.library_hash] > 0) return;
  library_users_.erase(job.library_hash);
  library_bytes_ -= job.library_bytes;
  changes.emplace_back(EraseLibrary{job.library_hash});
}

void JobTable::load(const JobRecord& job) {
  jobs_[job.id] = job;
  by_request_[{job.owner, job.request_id}] = job.id;
  if (!job.running()) ended_.insert(place_in_history(job));
  if (++library_users_[job.library_hash] == 1) library_bytes_ += job.library_bytes;
}

}  // namespace rt::control
