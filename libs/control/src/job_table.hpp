#pragma once

#include <map>
#include <optional>
#include <set>

#include "control/records.hpp"

namespace rt::control {

/// Running jobs and past ones. A library is stored once, for as long as any of them uses it.
class JobTable {
 public:
  const JobRecord* find(JobId id) const;
  const JobRecord* find_by_request(Owner owner, uint64_t request_id) const;
  std::vector<JobRecord> newest(size_t limit) const;
  std::vector<JobId> running_on(Owner owner) const;
  std::optional<JobId> first_to_end() const;
  size_t ended_count() const { return ended_.size(); }
  size_t running_count() const { return jobs_.size() - ended_.size(); }
  uint64_t library_bytes() const { return library_bytes_; }

  void add(const JobRecord& job, PutLibrary library, Changes& changes);
  void finish(JobId id, JobOutcome outcome, TaskCounts tasks, int64_t ended_ms, Changes& changes);
  void erase(JobId id, Changes& changes);
  /// Adds a job that is on disk already.
  void load(const JobRecord& job);

 private:
  std::map<JobId, JobRecord> jobs_;
  std::map<std::pair<Owner, uint64_t>, JobId> by_request_;
  /// By when they ended, so that a long job is not forgotten as soon as it is done.
  std::set<std::pair<int64_t, JobId>> ended_;
  std::map<std::string, size_t> library_users_;
  uint64_t library_bytes_ = 0;
};

}  // namespace rt::control
