#include "job_table.hpp"

#include <algorithm>

namespace rt::control {
namespace {

std::pair<int64_t, JobId> place_in_history(const JobRecord& job) {
  return {std::max(job.started_ms, job.ended_ms), job.id};
}

std::pair<int64_t, JobId> place_in_queue(const JobRecord& job) { return {-int64_t{job.priority}, job.id}; }

bool is_admitted(const JobRecord& job) {
  return job.running() && !job.queued && !job.detached && job.parent == JobId{};
}

}  // namespace

const JobRecord* JobTable::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : &found->second;
}

const JobRecord* JobTable::find_by_request(Owner owner, bool detached, uint64_t request_id) const {
  const auto found = by_request_.find({owner, detached, request_id});
  return found == by_request_.end() ? nullptr : find(found->second);
}

const JobRecord* JobTable::find_by_submission(const std::string& submission_id) const {
  const auto found = by_submission_.find(submission_id);
  return found == by_submission_.end() ? nullptr : find(found->second);
}

std::vector<JobId> JobTable::parts_of(JobId parent) const {
  std::vector<JobId> ids;
  for (auto at = by_parent_.lower_bound({parent, {}}); at != by_parent_.end() && at->first == parent; ++at)
    ids.push_back(at->second);
  return ids;
}

std::vector<JobRecord> JobTable::newest(size_t limit) const {
  std::vector<JobRecord> jobs;
  for (auto at = jobs_.rbegin(); at != jobs_.rend() && jobs.size() < limit; ++at) {
    if (at->second.parent == JobId{}) jobs.push_back(at->second);
  }
  std::ranges::reverse(jobs);
  return jobs;
}

std::vector<JobId> JobTable::running_on(Owner owner) const {
  std::vector<JobId> ids;
  for (auto at = by_request_.lower_bound({owner, false, 0});
       at != by_request_.end() && std::get<Owner>(at->first) == owner; ++at) {
    if (jobs_.at(at->second).running()) ids.push_back(at->second);
  }
  return ids;
}

std::optional<JobId> JobTable::first_to_end() const {
  return ended_.empty() ? std::nullopt : std::optional(ended_.begin()->second);
}

std::optional<JobId> JobTable::first_part_to_end() const {
  return ended_parts_.empty() ? std::nullopt : std::optional(ended_parts_.begin()->second);
}

std::optional<JobId> JobTable::first_in_queue() const {
  return queue_.empty() ? std::nullopt : std::optional(queue_.begin()->second);
}

void JobTable::put(const JobRecord& job, Changes& changes) {
  changes.emplace_back(job);
  load(job);
}

void JobTable::erase(JobId id, Changes& changes) {
  const JobRecord job = std::move(jobs_.extract(id).mapped());
  by_request_.erase({job.owner, job.detached, job.request_id});
  by_submission_.erase(job.submission_id);
  by_parent_.erase({job.parent, id});
  unlist(job);
  changes.emplace_back(EraseJob{id});
  stop_using(job.library_hash, job.library_bytes, changes);
  stop_using(job.files_hash, job.files_bytes, changes);
}

void JobTable::load(const JobRecord& job) {
  if (const JobRecord* former = find(job.id)) {
    unlist(*former);
  } else {
    by_request_[{job.owner, job.detached, job.request_id}] = job.id;
    if (!job.submission_id.empty()) by_submission_[job.submission_id] = job.id;
    if (job.parent != JobId{}) by_parent_.emplace(job.parent, job.id);
    use(job.library_hash, job.library_bytes);
    use(job.files_hash, job.files_bytes);
  }
  jobs_[job.id] = job;
  if (!job.running()) (job.parent == JobId{} ? ended_ : ended_parts_).insert(place_in_history(job));
  if (job.queued) queue_.insert(place_in_queue(job));
  if (is_admitted(job)) ++admitted_count_;
}

void JobTable::unlist(const JobRecord& job) {
  ended_.erase(place_in_history(job));
  ended_parts_.erase(place_in_history(job));
  queue_.erase(place_in_queue(job));
  if (is_admitted(job)) --admitted_count_;
}

void JobTable::use(const std::string& hash, uint64_t bytes) {
  if (!hash.empty() && ++library_users_[hash] == 1) library_bytes_ += bytes;
}

void JobTable::stop_using(const std::string& hash, uint64_t bytes, Changes& changes) {
  if (hash.empty() || --library_users_[hash] > 0) return;
  library_users_.erase(hash);
  library_bytes_ -= bytes;
  changes.emplace_back(EraseLibrary{hash});
}

}  // namespace rt::control
