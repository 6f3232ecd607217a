/// The jobs whose home is this node, outside the core: their records in the control store, the queue and
/// logs.
#pragma once

#include <map>
#include <memory>

#include "control_link.hpp"
#include "file_cache.hpp"
#include "job_logs.hpp"

namespace rt::raylet {

/// A job whose home is here. Its submitter may keep this after it has ended.
struct RunningJob {
  enum class Phase : uint8_t { queued, started, ending };

  JobId id{};
  Phase phase = Phase::queued;
  /// It came through Ray's Jobs API, and needs no submitter.
  bool is_entrypoint = false;
  /// The entrypoint of which it is a part, or 0.
  JobId parent{};
  /// What the submitter sent, so that it need not be fetched back.
  std::vector<FileCache::Hold> files;
  /// Set once the control store has it or is found to be down, by when the log is complete.
  std::optional<JobOutcome> outcome;
  /// Raised by output, and at the end.
  Signal changed;
};

using JobPtr = std::shared_ptr<RunningJob>;

class Jobs final : kj::TaskSet::ErrorHandler {
 public:
  Jobs(Engine& engine, JobLogs& logs, FileCache& cache, ControlLink& control)
      : engine_(engine), logs_(logs), cache_(cache), control_(control) {}

  /// If the promise is dropped, the job is stopped as soon as the control store has it.
  kj::Promise<JobPtr> submit(proto::JobSpec::Reader spec);
  /// For a job that the control store made, and the node has started.
  void adopt(JobId job);
  void stop(JobId job, const std::string& reason);
  /// Refuses new jobs, and resolves when the rest have ended.
  kj::Promise<void> stop_all(const std::string& reason);
  /// For a node that has left its cluster: refuses new jobs, and tells the submitters that theirs have
  /// failed.
  void abandon_all(const std::string& reason);

  void notify(JobId job, const std::string& text);
  void on_ended(const node::JobEnded& ended);

  /// Null unless the job is queued or running.
  JobPtr find(JobId job) const;
  static kj::Promise<void> when_ended(const JobPtr& job);
  /// Resolves once the control store has the outcome of every job that has ended.
  kj::Promise<void> when_all_recorded();

  /// A submitter holds on until it has read its job's end.
  void on_submitter_came() { ++submitters_; }
  void on_submitter_left();
  kj::Promise<void> when_submitters_have_left();

 private:
  struct Submission;

  void taskFailed(kj::Exception&& exception) override;
  kj::Promise<void> add(proto::Control::Client control, const std::shared_ptr<Submission>& submission);
  JobPtr accept(Submission& submission);
  /// False, and the job fails, if its log cannot be made.
  bool open_log(RunningJob& job);
  kj::Promise<void> wait_in_queue(const JobPtr& job, const node::JobSpec& spec);
  void start(RunningJob& job, const node::JobSpec& spec);
  void end(RunningJob& job, const JobOutcome& outcome, const TaskCounts& counts = {});
  kj::Promise<void> stop_parts(JobId parent);
  void record(JobId job, JobOutcome outcome, TaskCounts counts);
  void announce_end(JobId job, const JobOutcome& outcome);

  Engine& engine_;
  JobLogs& logs_;
  FileCache& cache_;
  ControlLink& control_;
  uint64_t last_request_ = 0;
  std::optional<std::string> closing_reason_;
  std::map<JobId, JobPtr> running_;
  size_t unrecorded_ = 0;
  size_t submitters_ = 0;
  /// Raised when either count falls.
  Signal settled_;
  kj::TaskSet tasks_{*this};
};

}  // namespace rt::raylet
