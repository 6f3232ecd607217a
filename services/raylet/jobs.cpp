#include "jobs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "machine/machine.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"

namespace rt::raylet {
namespace {

/// A look for other raylets reads all of /proc, and the one that was taken at the start is good for this
/// long.
constexpr Duration host_check_lifetime = 1s;

template <class Results>
std::optional<node::NameHolder> holder_in(const Results& results) {
  if (!results.hasHolder()) return std::nullopt;
  return node::NameHolder{wire::read(results.getHolder().getActor()),
                          wire::read(results.getHolder().getClassName())};
}

}  // namespace

kj::Promise<void> RunningJob::when_changed() {
  std::erase_if(listeners_, [](auto& listener) { return !listener->isWaiting(); });
  auto pair = kj::newPromiseAndFulfiller<void>();
  listeners_.push_back(kj::mv(pair.fulfiller));
  return kj::mv(pair.promise);
}

void RunningJob::announce_change() {
  for (auto& listener : std::exchange(listeners_, {})) listener->fulfill();
}

Jobs::Jobs(Engine& engine, JobLogs& logs, proto::Control::Client control, Owner owner,
           std::string library_folder)
    : engine_(engine),
      logs_(logs),
      control_(kj::mv(control)),
      owner_(owner),
      library_folder_(std::move(library_folder)) {}

void Jobs::taskFailed(kj::Exception&& exception) {
  log_warning("a call to the control store failed: " + wire::message_of(exception));
}

JobPtr Jobs::find(JobId job) const {
  const auto found = running_.find(job);
  return found == running_.end() ? nullptr : found->second;
}

kj::Promise<void> Jobs::when_ended(const JobPtr& job) {
  if (!job || job->outcome) return kj::READY_NOW;
  return job->when_changed().then([job] { return when_ended(job); });
}

kj::Promise<JobPtr> Jobs::submit(proto::JobSpec::Reader spec) {
  if (closing_reason_) throw Failure("the cluster is stopping");
  node::JobSpec details{
      .argv = wire::read(spec.getArgv()),
      .directory = wire::read(spec.getDirectory()),
      .environment = wire::read(spec.getEnvironment()),
      .shares_host = Clock::now() - started_at_ > host_check_lifetime && machine::other_raylets_run()};
  if (details.argv.empty()) throw Failure("a job needs at least its own name as an argument");
  auto library = std::make_shared<const std::string>(wire::view(spec.getLibrary()));

  auto request = control_.addJobRequest();
  wire::write(request.initOwner(), owner_);
  request.setRequestId(++last_request_);
  request.setName(spec.getName());
  request.setArgv(spec.getArgv());
  request.setLibrary(spec.getLibrary());

  // Not the caller's promise, which it may drop: a job that the control store has must be seen to its end.
  auto pair = kj::newPromiseAndFulfiller<JobPtr>();
  kj::PromiseFulfiller<JobPtr>& submitter = *pair.fulfiller;
  auto on_added = [this, &submitter, library,
                   details](capnp::Response<proto::Control::AddJobResults>&& added) mutable {
    const auto job = std::make_shared<RunningJob>(JobId{added.getJob()});
    job->library_file = details.library =
        fmt::format("{}/{}.so", library_folder_, wire::read(added.getLibraryHash()));
    running_.emplace(job->id, job);
    return start(job, library, std::move(details)).then([this, &submitter, job] {
      if (closing_reason_ || !submitter.isWaiting())
        stop(job->id, closing_reason_.value_or("its submitter went away"));
      submitter.fulfill(JobPtr(job));
    });
  };
  tasks_.add(request.send()
                 .then(kj::mv(on_added))
                 .catch_([&submitter](kj::Exception&& error) { submitter.reject(kj::mv(error)); })
                 .attach(kj::mv(pair.fulfiller)));
  return kj::mv(pair.promise);
}

kj::Promise<void> Jobs::start(const JobPtr& job, std::shared_ptr<const std::string> library,
                              node::JobSpec spec) {
  auto pair = kj::newPromiseAndFulfiller<void>();
  const auto prepare = [&logs = logs_, id = job->id, file = job->library_file, library = std::move(library)] {
    logs.open(id);
    if (::access(file.c_str(), F_OK) != 0) replace_file(file, *library, 0700, Durable::no);
  };
  // The disk's actor copies this function on its own thread, where no KJ object may be touched.
  preparing_.emplace(job->id, kj::mv(pair.fulfiller));
  engine_.staff().on_disk(prepare, [this, id = job->id, spec = std::move(spec)](const std::string& error) {
    if (error.empty()) engine_.tell([&](node::Node& node, Instant now) { node.on_job(now, id, spec); });
    if (!error.empty()) finish(id, {JobState::failed, 1, error}, {});
    preparing_.extract(id).mapped()->fulfill();
  });
  return kj::mv(pair.promise);
}

void Jobs::stop(JobId job, const std::string& reason) {
  engine_.tell([&](node::Node& node, Instant now) { node.on_stop_job(now, job, reason); });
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

void Jobs::run(const node::JobEnded& ended) {
  engine_.staff().kill_strays([this, ended] { finish(ended.job, ended.outcome, ended.counts); });
}

void Jobs::finish(JobId job, JobOutcome outcome, TaskCounts counts) {
  if (!logs_.close(job) && outcome.message.empty()) {
    outcome = {JobState::failed, std::max(outcome.exit_code, 1),
               fmt::format("some of the job's output is lost: {} passed {}, or its disk is full",
                           logs_.path(job), format_bytes(limits::job_log_bytes))};
  }
  auto request = control_.finishJobRequest();
  request.setJob(number(job));
  wire::write(request.initOutcome(), outcome);
  wire::write(request.initTasks(), counts);
  const auto warn = [this](kj::Exception&& error) { taskFailed(kj::mv(error)); };
  tasks_.add(request.send().ignoreResult().catch_(warn).then([this, job, outcome] {
    const JobPtr ended = running_.extract(job).mapped();
    ended->outcome = outcome;
    ended->announce_change();
    const auto shares_library = [&](const auto& other) {
      return other.second->library_file == ended->library_file;
    };
    if (std::ranges::any_of(running_, shares_library)) return;
    engine_.staff().on_disk([file = ended->library_file] { ::unlink(file.c_str()); }, nullptr);
  }));
}

void Jobs::run(const node::Notice& notice) {
  const LogRecord record{
      .stream = LogStream::err, .source = LogSource::rt, .node = owner_.node, .text = notice.text + '\n'};
  logs_.append(notice.job, {record});
}

void Jobs::run(const node::ClaimName& claim) {
  auto request = control_.claimNameRequest();
  request.setName(wire::text(claim.name));
  auto holder = request.initHolder();
  wire::write(holder.initActor(), claim.actor);
  holder.setClassName(wire::text(claim.class_name));
  holder.setJob(number(claim.job));
  const auto tell = [this, claim](const std::optional<node::NameHolder>& winner) {
    engine_.tell([&](node::Node& node, Instant now) { node.on_name_claimed(now, claim, winner); });
  };
  tasks_.add(request.send().then(
      [tell](capnp::Response<proto::Control::ClaimNameResults>&& results) { tell(holder_in(results)); },
      [tell](kj::Exception&&) { tell(std::nullopt); }));
}

void Jobs::run(const node::ReleaseName& release) {
  auto request = control_.releaseNameRequest();
  request.setName(wire::text(release.name));
  wire::write(request.initActor(), release.actor);
  tasks_.add(request.send().ignoreResult());
}

void Jobs::run(const node::FindName& question) {
  auto request = control_.findNameRequest();
  request.setName(wire::text(question.name));
  const auto tell = [this, question](const std::optional<node::NameHolder>& holder) {
    engine_.tell([&](node::Node& node, Instant now) { node.on_name_found(now, question, holder); });
  };
  tasks_.add(request.send().then(
      [tell](capnp::Response<proto::Control::FindNameResults>&& results) { tell(holder_in(results)); },
      [tell](kj::Exception&&) { tell(std::nullopt); }));
}

}  // namespace rt::raylet
