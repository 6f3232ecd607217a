#include "server.hpp"

#include <unistd.h>

#include "ipc/codec.hpp"
#include "listings.hpp"
#include "log_lines.hpp"
#include "wire/convert.hpp"

namespace rt::raylet {
namespace {

/// Small, since a page is read and sent on the hot thread.
constexpr size_t log_page_bytes = 256 * limits::kib;

class Attachment final : public proto::Attachment::Server {
 public:
  Attachment(Jobs& jobs, JobPtr job, std::string log)
      : jobs_(jobs), job_(std::move(job)), log_(std::move(log)) {
    jobs_.on_submitter_came();
  }
  ~Attachment() {
    if (!job_->outcome && !job_->is_entrypoint) jobs_.stop(job_->id, "its submitter went away");
    jobs_.on_submitter_left();
  }

 private:
  kj::Promise<void> read(ReadContext context) override {
    // A call in progress keeps this object alive, so it must end when the submitter does.
    context.allowCancellation();
    const service::LogPage page = service::read_job_log(log_, offset_, log_page_bytes);
    if (page.records.empty() && !job_->outcome) {
      return job_->changed.next().then([this, context] { return read(context); });
    }
    offset_ = page.next_offset;
    wire::write(context.getResults().initRecords(page.records.size()), page.records);
    if (page.records.empty()) wire::write(context.getResults().initOutcome(), *job_->outcome);
    return kj::READY_NOW;
  }

  kj::Promise<void> stop(StopContext) override {
    jobs_.stop(job_->id, "its submitter stopped it");
    return kj::READY_NOW;
  }

  Jobs& jobs_;
  JobPtr job_;
  std::string log_;
  uint64_t offset_ = 0;
};

class Server final : public proto::Raylet::Server {
 public:
  Server(const Served& parts, kj::Promise<void> opening)
      : engine_(parts.engine),
        jobs_(parts.jobs),
        logs_(parts.logs),
        clerk_(parts.clerk),
        publications_(parts.publications),
        samples_(parts.samples),
        opening_(opening.then([this] { is_open_ = true; }).fork()) {}

  DispatchCallResult dispatchCall(uint64_t interface, uint16_t method,
                                  capnp::CallContext<capnp::AnyPointer, capnp::AnyPointer> context) override {
    if (is_open_ || interface != capnp::typeId<proto::Raylet>())
      return proto::Raylet::Server::dispatchCall(interface, method, context);
    // Or a node that long waits for its head would keep the calls of all who gave up.
    context.allowCancellation();
    return {opening_.addBranch().then([=, this] { return dispatchCall(interface, method, context).promise; }),
            false};
  }

 private:
  kj::Promise<void> hello(HelloContext context) override {
    wire::introduce(context.getResults());
    return kj::READY_NOW;
  }

  kj::Promise<void> removeLog(RemoveLogContext context) override {
    const JobId job{context.getParams().getJob()};
    publications_.remove(job);
    engine_.staff().on_disk([path = logs_.path(job)] { ::unlink(path.c_str()); }, nullptr);
    return kj::READY_NOW;
  }

  kj::Promise<void> submit(SubmitContext context) override {
    kj::Promise<JobPtr> started = jobs_.submit(context.getParams().getSpec());
    context.releaseParams();
    return started.then([this, context](const JobPtr& job) mutable {
      context.getResults().setJob(number(job->id));
      context.getResults().setAttachment(kj::heap<Attachment>(jobs_, job, logs_.path(job->id)));
    });
  }

  kj::Promise<void> stopJob(StopJobContext context) override {
    const JobId job{context.getParams().getJob()};
    jobs_.stop(job, "it was stopped with `rt job stop`");
    return Jobs::when_ended(jobs_.find(job));
  }

  kj::Promise<void> readLog(ReadLogContext context) override {
    context.allowCancellation();
    const auto params = context.getParams();
    const JobId id{params.getJob()};
    const JobPtr job = jobs_.find(id);
    const service::LogPage page = service::read_job_log(logs_.path(id), params.getOffset(), log_page_bytes);
    if (page.records.empty() && job && params.getWait()) {
      return job->changed.next().then([this, context] { return readLog(context); });
    }
    auto results = context.getResults();
    wire::write(results.initRecords(page.records.size()), page.records);
    results.setNextOffset(page.next_offset);
    results.setEnded(page.records.empty() && !job);
    return kj::READY_NOW;
  }

  kj::Promise<void> readLines(ReadLinesContext context) override {
    const auto params = context.getParams();
    const LineQuery query{params.getOffset(), params.getBackwards(), wire::read(params.getSearch())};
    auto read = [query, path = logs_.path(JobId{params.getJob()})] { return read_lines(path, query).dump(); };
    return answer_with_json(context, clerk_.ask(std::move(read)));
  }

  kj::Promise<void> list(ListContext context) override {
    return answer_list(engine_.node(), clerk_, context);
  }

  kj::Promise<void> runs(RunsContext context) override {
    return answer_with_json(context, publications_.runs(JobId{context.getParams().getJob()}));
  }

  kj::Promise<void> metrics(MetricsContext context) override {
    publications_.metrics().write(context.getResults(), Clock::now());
    return kj::READY_NOW;
  }

  kj::Promise<void> samples(SamplesContext context) override {
    samples_.hurry();
    return answer_with_json(context, samples_.history(context.getParams().getSeconds() * 1s).dump());
  }

  kj::Promise<void> status(StatusContext context) override {
    const node::Status now = engine_.node().status();
    auto status = context.getResults().initStatus();
    wire::write(status.initTotal(), now.total);
    wire::write(status.initFree(), now.free);
    status.setStoreUsedBytes(now.store_used_bytes);
    status.setStoreCapacityBytes(now.store_bytes);
    status.setSpilledBytes(now.spilled_bytes);
    status.setSentBytes(now.sent_bytes);
    status.setWorkers(now.workers);
    status.setOverheadCpus(now.overhead_cpus);
    status.setUsage(wire::data(ipc::to_bytes(now.usage)));
    samples_.write(status);
    wire::write(status.initPendingDemand(now.pending.size()), now.pending);
    return kj::READY_NOW;
  }

  Engine& engine_;
  Jobs& jobs_;
  JobLogs& logs_;
  Clerk& clerk_;
  Publications& publications_;
  Samples& samples_;
  bool is_open_ = false;
  kj::ForkedPromise<void> opening_;
};

}  // namespace

proto::Raylet::Client make_server(const Served& parts, kj::Promise<void> opening) {
  return kj::heap<Server>(parts, kj::mv(opening));
}

}  // namespace rt::raylet
