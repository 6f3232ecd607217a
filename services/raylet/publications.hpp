#pragma once

#include <set>

#include "clerk.hpp"
#include "jobs.hpp"
#include "run_book.hpp"
#include "user_metrics.hpp"

namespace rt::raylet {

/// The runs and metrics of the jobs whose home is here.
class Publications {
 public:
  Publications(service::Home home, Clerk& clerk, Jobs& jobs, ControlLink& control)
      : home_(std::move(home)), clerk_(clerk), jobs_(jobs), control_(control) {}

  /// A record that is not kept costs the job a notice.
  void add(JobId job, std::string_view bytes);
  void on_job_ended(JobId job);
  /// The job has left the history. Or it is new here, and its number may have been another cluster's.
  void remove(JobId job);

  /// JSON: all that a job's runs hold, or for job 0 the summaries of the latest.
  kj::Promise<std::string> runs(JobId job);
  UserMetrics& metrics() { return metrics_; }

 private:
  /// What a crash of the raylet may lose.
  static constexpr Duration save_delay = 3s;

  void save(JobId job);
  kj::Promise<void> keep_saving();

  service::Home home_;
  Clerk& clerk_;
  Jobs& jobs_;
  ControlLink& control_;
  UserMetrics metrics_;
  /// Of running jobs. The rest are on disk alone.
  std::map<JobId, RunBook> books_;
  std::set<JobId> unsaved_;
  std::map<JobId, std::set<std::string>> complaints_;
  bool is_saving_ = false;
  kj::Promise<void> saving_ = nullptr;
};

}  // namespace rt::raylet
