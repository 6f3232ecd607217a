/// What is kept of work that has ended: exact counts, and a bounded number of single records.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/job.hpp"
#include "records/task.hpp"

namespace rt::node {

/// The latest records of something that never stops happening.
template <class Record>
class History {
 public:
  explicit History(size_t capacity) : capacity_(capacity) {}

  /// The slot to overwrite, whose strings keep their memory.
  Record& next() {
    if (records_.size() < capacity_) return records_.emplace_back();
    Record& oldest = records_[oldest_];
    if (++oldest_ == capacity_) oldest_ = 0;
    return oldest;
  }

  size_t size() const { return records_.size(); }
  /// 0 is the newest.
  const Record& operator[](size_t age) const { return records_[(oldest_ + size() - 1 - age) % size()]; }

 private:
  size_t capacity_;
  size_t oldest_ = 0;
  std::vector<Record> records_;
};

struct PastTask {
  ObjectId id;
  /// The argument that it waited for last, if it has any.
  ObjectId after;
  const Function* function = nullptr;
  Instant ready_at;
  Stint stint;
  JobId job{};
  uint32_t attempt = 0;
  int submitter_pid = 0;
  FaultKind fault = FaultKind::none;
  bool is_method = false;
  std::string custom_name;
};

struct FailedTask : PastTask {
  std::string error;
};

/// The tasks of one function that one job's processes on this node have submitted.
struct Tally {
  JobId shown_job{};
  const Function* function = nullptr;
  TaskCounts counts;
  Duration run_time{};
  /// The first failure of its own; until there is one, the first that only followed from another.
  std::unique_ptr<FailedTask> first_failure;
  bool has_own_failure = false;
};

inline void add_to(TaskCounts& total, const TaskCounts& more) {
  total = {total.submitted + more.submitted, total.finished + more.finished, total.failed + more.failed,
           total.retried + more.retried};
}

struct PastActor {
  ObjectId id;
  JobId job{};
  const Function* type = nullptr;
  std::string name;
  Bundle bundle;
  int pid = 0;
  uint32_t restarts = 0;
  std::string cause;
};

/// Causes have a history of their own, so that neither successes nor their consequences push them out.
struct Past {
  History<PastTask> finished{10'000};
  History<FailedTask> causes{1000};
  /// Cancelled, or failed for want of an argument.
  History<FailedTask> consequences{1000};
  History<PastActor> dead_actors{1000};
  std::map<std::pair<JobId, ipc::FunctionKey>, Tally> tallies;
};

inline std::string_view first_line(std::string_view text) {
  constexpr size_t longest = 300;
  return text.substr(0, std::min(text.find('\n'), longest));
}

}  // namespace rt::node
