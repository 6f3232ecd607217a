#pragma once

#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "control/records.hpp"

namespace rt::control {

/// Queued, running and past jobs. A library or an archive is stored once, for as long as any of them uses it.
class JobTable {
 public:
  const JobRecord* find(JobId id) const;
  const JobRecord* find_by_request(Owner owner, bool detached, uint64_t request_id) const;
  const JobRecord* find_by_submission(const std::string& submission_id) const;
  /// The jobs whose parent this is.
  std::vector<JobId> parts_of(JobId parent) const;
  std::vector<JobRecord> newest(size_t limit) const;
  std::vector<JobId> running_on(Owner owner) const;
  /// These two and `ended_count` keep the parts of jobs apart from the history that users see.
  std::optional<JobId> first_to_end() const;
  std::optional<JobId> first_part_to_end() const;
  std::optional<JobId> first_in_queue() const;
  size_t ended_count() const { return ended_.size(); }
  size_t ended_part_count() const { return ended_parts_.size(); }
  size_t running_count() const { return jobs_.size() - ended_.size() - ended_parts_.size(); }
  /// Those that have left the queue and not ended, less the detached ones and those with a parent.
  size_t admitted_count() const { return admitted_count_; }
  bool has_library(const std::string& hash) const { return library_users_.contains(hash); }
  uint64_t library_bytes() const { return library_bytes_; }

  /// Adds a job, or replaces one that has the same library and files.
  void put(const JobRecord& job, Changes& changes);
  void erase(JobId id, Changes& changes);
  /// As `put`, for a job that is on disk already.
  void load(const JobRecord& job);

 private:
  void unlist(const JobRecord& job);
  void use(const std::string& hash, uint64_t bytes);
  void stop_using(const std::string& hash, uint64_t bytes, Changes& changes);

  std::map<JobId, JobRecord> jobs_;
  std::map<std::tuple<Owner, bool, uint64_t>, JobId> by_request_;
  std::map<std::string, JobId> by_submission_;
  std::set<std::pair<JobId, JobId>> by_parent_;
  /// By when they ended, so that a long job is not forgotten as soon as it is done.
  std::set<std::pair<int64_t, JobId>> ended_;
  std::set<std::pair<int64_t, JobId>> ended_parts_;
  /// By falling priority, and then by age.
  std::set<std::pair<int64_t, JobId>> queue_;
  size_t admitted_count_ = 0;
  std::map<std::string, size_t> library_users_;
  uint64_t library_bytes_ = 0;
};

}  // namespace rt::control
