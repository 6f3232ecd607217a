/// The raylet's side of a job outside the core: its record in the control store, its library and its log.
#pragma once

#include <map>
#include <memory>

#include "engine.hpp"
#include "job_logs.hpp"
#include "wire/control.capnp.h"

namespace rt::raylet {

/// A job that was started here. Its submitter may keep this after it has ended.
class RunningJob {
 public:
  explicit RunningJob(JobId id) : id(id) {}

  /// Resolves at the next output, or at the end.
  kj::Promise<void> when_changed();
  void announce_change();

  JobId id;
  std::string library_file;
  /// Set once the control store has it, by when the log is complete.
  std::optional<JobOutcome> outcome;

 private:
  std::vector<kj::Own<kj::PromiseFulfiller<void>>> listeners_;
};

using JobPtr = std::shared_ptr<RunningJob>;

class Jobs final : public JobEffects, kj::TaskSet::ErrorHandler {
 public:
  Jobs(Engine& engine, JobLogs& logs, proto::Control::Client control, Owner owner,
       std::string library_folder);

  /// If the promise is dropped, the job is stopped as soon as it has started.
  kj::Promise<JobPtr> submit(proto::JobSpec::Reader spec);
  void stop(JobId job, const std::string& reason);
  /// Refuses new jobs, and resolves when the rest have ended.
  kj::Promise<void> stop_all(const std::string& reason);

  /// Null unless the job is running.
  JobPtr find(JobId job) const;
  static kj::Promise<void> when_ended(const JobPtr& job);

  void run(const node::ClaimName& claim) override;
  void run(const node::ReleaseName& release) override;
  void run(const node::FindName& question) override;
  void run(const node::Notice& notice) override;
  void run(const node::JobEnded& ended) override;

 private:
  void taskFailed(kj::Exception&& exception) override;
  kj::Promise<void> start(const JobPtr& job, std::shared_ptr<const std::string> library, node::JobSpec spec);
  void finish(JobId job, JobOutcome outcome, TaskCounts counts);

  Engine& engine_;
  JobLogs& logs_;
  proto::Control::Client control_;
  Owner owner_;
  std::string library_folder_;
  Instant started_at_ = Clock::now();
  uint64_t last_request_ = 0;
  std::optional<std::string> closing_reason_;
  std::map<JobId, JobPtr> running_;
  std::map<JobId, kj::Own<kj::PromiseFulfiller<void>>> preparing_;
  kj::TaskSet tasks_{*this};
};

}  // namespace rt::raylet
