#include "jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "base/log.hpp"
#include "base/text.hpp"
#include "job_family.hpp"
#include "service/host.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"

namespace rt::raylet {
namespace {

using Control = proto::Control;
using Phase = RunningJob::Phase;

constexpr Duration time_between_queue_checks = 100ms;
/// As if its driver had been asked to end.
constexpr int32_t stopped_exit_code = 128 + SIGTERM;

}  // namespace

/// A copy of all that the submitter sent, since the control store may have to be asked more than once.
struct Jobs::Submission {
  uint64_t request = 0;
  std::string name;
  std::string library;
  std::string files;
  node::JobSpec spec;
  /// Of an entrypoint.
  std::string id;
  std::string details;
  /// The control store's answer.
  JobId job{};
  bool is_admitted = false;
};

void Jobs::taskFailed(kj::Exception&& exception) {
  log_warning("a call to the control store failed: " + wire::message_of(exception));
}

JobPtr Jobs::find(JobId job) const {
  const auto found = running_.find(job);
  return found == running_.end() ? nullptr : found->second;
}

kj::Promise<void> Jobs::when_ended(const JobPtr& job) {
  if (!job || job->outcome) return kj::READY_NOW;
  return job->changed.next().then([job] { return when_ended(job); });
}

kj::Promise<void> Jobs::when_all_recorded() {
  return unrecorded_ == 0 ? kj::READY_NOW : settled_.next().then([this] { return when_all_recorded(); });
}

void Jobs::on_submitter_left() {
  --submitters_;
  settled_.raise();
}

kj::Promise<void> Jobs::when_submitters_have_left() {
  return submitters_ == 0 ? kj::READY_NOW
                          : settled_.next().then([this] { return when_submitters_have_left(); });
}

kj::Promise<JobPtr> Jobs::submit(proto::JobSpec::Reader spec) {
  if (closing_reason_) throw Failure("the job is refused, since " + *closing_reason_);
  if (spec.getArgv().size() == 0) throw Failure("a job needs at least its own name as an argument");
  const auto submission =
      std::make_shared<Submission>(Submission{.request = ++last_request_,
                                              .name = wire::read(spec.getName()),
                                              .library = std::string(wire::view(spec.getLibrary())),
                                              .files = std::string(wire::view(spec.getFiles())),
                                              .spec = {.argv = wire::read(spec.getArgv()),
                                                       .submitter_host = wire::read(spec.getSubmitterHost()),
                                                       .directory = wire::read(spec.getDirectory()),
                                                       .environment = wire::read(spec.getEnvironment()),
                                                       .variables = wire::read(spec.getVariables()),
                                                       .priority = spec.getPriority()},
                                              .id = wire::read(spec.getSubmissionId()),
                                              .details = wire::read(spec.getSubmission())});
  join_family(submission->spec, control_.cluster_id());

  // Not the caller's promise, which it may drop: a job that the control store has must be seen to its end.
  auto pair = kj::newPromiseAndFulfiller<JobPtr>();
  kj::PromiseFulfiller<JobPtr>& submitter = *pair.fulfiller;
  auto on_added = [this, &submitter, submission] {
    JobPtr job = accept(*submission);
    if (closing_reason_ || (!submitter.isWaiting() && !job->is_entrypoint))
      stop(job->id, closing_reason_.value_or("its submitter went away"));
    submitter.fulfill(kj::mv(job));
  };
  tasks_.add(
      control_
          .persist_in_bulk(
              [this, submission](Control::Client control) { return add(kj::mv(control), submission); },
              submission->library.size() + submission->files.size())
          .then(kj::mv(on_added), [&submitter](kj::Exception&& error) { submitter.reject(kj::mv(error)); })
          .attach(kj::mv(pair.fulfiller)));
  return kj::mv(pair.promise);
}

kj::Promise<void> Jobs::add(Control::Client control, const std::shared_ptr<Submission>& submission) {
  auto call = control.addJobRequest();
  wire::write(call.initOwner(), control_.owner());
  call.setRequestId(submission->request);
  call.setName(wire::text(submission->name));
  wire::write(call.initArgv(submission->spec.argv.size()), submission->spec.argv);
  call.setLibrary(wire::data(submission->library));
  call.setFiles(wire::data(submission->files));
  call.setPriority(submission->spec.priority);
  call.setSubmissionId(wire::text(submission->id));
  call.setSubmission(wire::text(submission->details));
  call.setParent(number(submission->spec.part_of));
  return call.send().then([submission](capnp::Response<Control::AddJobResults>&& added) {
    submission->job = JobId{added.getJob()};
    submission->is_admitted = added.getAdmitted();
    submission->spec.library_hash = wire::read(added.getLibraryHash());
    submission->spec.files_hash = wire::read(added.getFilesHash());
  });
}

JobPtr Jobs::accept(Submission& submission) {
  node::JobSpec& spec = submission.spec;
  JobPtr job = running_[submission.job] =
      std::make_shared<RunningJob>(submission.job, Phase::queued, !submission.id.empty(), spec.part_of);
  if (job->is_entrypoint) found_family(spec, job->id, control_.cluster_id());
  if (!open_log(*job)) return job;
  job->files.push_back(cache_.hold(spec.library_hash, library_suffix, submission.library));
  if (!submission.files.empty() && spec.submitter_host != service::host_key())
    job->files.push_back(cache_.hold(spec.files_hash, archive_suffix, submission.files));
  if (submission.is_admitted) {
    start(*job, spec);
  } else {
    notify(job->id,
           fmt::format("job {} is queued, since the cluster runs as many jobs as --max-running-jobs allows",
                       number(job->id)));
    tasks_.add(wait_in_queue(job, spec).catch_([this, job](kj::Exception&& error) {
      if (job->phase == Phase::queued) end(*job, {JobState::failed, 1, wire::message_of(error)});
    }));
  }
  return job;
}

void Jobs::adopt(JobId job) {
  running_[job] = std::make_shared<RunningJob>(job, Phase::started);
  try {
    logs_.open(job);
  } catch (const Failure& failure) {
    // Nobody reads along, and the actor is worth more than its output.
    log_warning(failure.what());
  }
}

bool Jobs::open_log(RunningJob& job) {
  try {
    logs_.open(job.id);
    return true;
  } catch (const Failure& failure) {
    end(job, {JobState::failed, 1, failure.what()});
    return false;
  }
}

kj::Promise<void> Jobs::wait_in_queue(const JobPtr& job, const node::JobSpec& spec) {
  if (job->phase != Phase::queued) return kj::READY_NOW;
  const auto check = [this, job, spec](Control::Client control) {
    auto call = control.admitJobRequest();
    call.setJob(number(job->id));
    return call.send().then([this, job, spec](capnp::Response<Control::AdmitJobResults>&& answer) {
      if (answer.getAdmitted() && job->phase == Phase::queued) start(*job, spec);
    });
  };
  return control_.after(time_between_queue_checks)
      .then([this, check] { return control_.persist(check); })
      .then([this, job, spec] { return wait_in_queue(job, spec); });
}

void Jobs::start(RunningJob& job, const node::JobSpec& spec) {
  job.phase = Phase::started;
  engine_.tell([&](node::Node& node, Instant now) { node.on_job(now, job.id, spec); });
}

void Jobs::stop(JobId job, const std::string& reason) {
  const JobPtr found = find(job);
  if (!found) return;
  if (found->phase == Phase::queued) {
    end(*found, {JobState::stopped, stopped_exit_code, "the job never left the queue: " + reason});
  } else if (found->phase == Phase::started) {
    engine_.tell([&](node::Node& node, Instant now) { node.on_stop_job(now, job, reason); });
  }
}

kj::Promise<void> Jobs::stop_all(const std::string& reason) {
  closing_reason_ = reason;
  auto endings = kj::heapArrayBuilder<kj::Promise<void>>(running_.size());
  for (const auto& [id, job] : running_) {
    stop(id, reason);
    endings.add(when_ended(job));
  }
  return kj::joinPromises(endings.finish());
}

void Jobs::abandon_all(const std::string& reason) {
  closing_reason_ = reason;
  while (!running_.empty())
    announce_end(running_.begin()->first, {JobState::failed, 1, "the job is lost, since " + reason});
}

void Jobs::notify(JobId job, const std::string& text) {
  logs_.append(job, {{.stream = LogStream::err,
                      .source = LogSource::rt,
                      .node = control_.owner().node,
                      .text = text + '\n'}});
}

void Jobs::on_ended(const node::JobEnded& ended) {
  if (const JobPtr job = find(ended.job)) end(*job, ended.outcome, ended.counts);
}

void Jobs::end(RunningJob& job, const JobOutcome& outcome, const TaskCounts& counts) {
  job.phase = Phase::ending;
  job.files.clear();
  ++unrecorded_;
  engine_.staff().kill_strays([this, id = job.id, is_entrypoint = job.is_entrypoint, outcome, counts] {
    if (!is_entrypoint) return record(id, outcome, counts);
    tasks_.add(stop_parts(id).then([=, this] { record(id, outcome, counts); }));
  });
}

/// They would stop for want of their submitters, but only after their parent had been seen to end.
kj::Promise<void> Jobs::stop_parts(JobId parent) {
  kj::Vector<kj::Promise<void>> endings;
  for (const auto& [id, job] : running_) {
    if (job->parent != parent) continue;
    stop(id, "its entrypoint has ended");
    endings.add(when_ended(job));
  }
  return kj::joinPromises(endings.releaseAsArray());
}

void Jobs::record(JobId job, JobOutcome outcome, TaskCounts counts) {
  const std::string last_output = outcome.state == JobState::failed ? logs_.last_output(job) : "";
  if (!logs_.close(job) && outcome.message.empty()) {
    outcome = {JobState::failed, std::max(outcome.exit_code, 1),
               fmt::format("some of the job's output is lost: {} passed {}, or its disk is full",
                           logs_.path(job), format_bytes(limits::job_log_bytes))};
  }
  cache_.trim();
  const auto call = [job, outcome, counts, last_output](Control::Client control) {
    auto request = control.finishJobRequest();
    request.setJob(number(job));
    wire::write(request.initOutcome(), outcome);
    wire::write(request.initTasks(), counts);
    request.setLastOutput(wire::data(last_output));
    return request.send().ignoreResult();
  };
  auto warn = [this](kj::Exception&& error) { taskFailed(kj::mv(error)); };
  kj::ForkedPromise<void> recorded = control_.persist(call).catch_(kj::mv(warn)).fork();
  tasks_.add(recorded.addBranch().then([this] {
    --unrecorded_;
    settled_.raise();
  }));
  // A submitter that asks about its job next finds it in the history, but none waits for a store that is
  // down.
  tasks_.add(recorded.addBranch().exclusiveJoin(control_.when_down()).then([this, job, outcome] {
    announce_end(job, outcome);
  }));
}

void Jobs::announce_end(JobId job, const JobOutcome& outcome) {
  const auto entry = running_.extract(job);
  if (entry.empty()) return;
  entry.mapped()->phase = Phase::ending;
  entry.mapped()->outcome = outcome;
  entry.mapped()->changed.raise();
}

}  // namespace rt::raylet
