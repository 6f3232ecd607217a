// The routes about one job, and the list of jobs.
#include <fmt/core.h>

#include "base/limits.hpp"
#include "gather.hpp"
#include "handlers.hpp"
#include "service/job_log.hpp"
#include "views.hpp"

namespace rt::routes {
namespace {

/// Less than `answer_timeout`, so that following a quiet job is no error.
constexpr Duration max_wait_for_output = 20s;

Response log_response(const std::vector<LogRecord>& records, uint64_t next_offset, bool ended) {
  Response response{
      .content_type = "application/octet-stream",
      .headers = {{"Rt-Next-Offset", std::to_string(next_offset)}, {"Rt-Ended", ended ? "1" : "0"}}};
  for (const LogRecord& record : records) service::encode_log_record(record, response.body);
  return response;
}

proto::Raylet::Client home_of(Head& head, Job job) { return head.raylet(job.getOwner().getNode()); }

}  // namespace

kj::Promise<Response> with_job(Head& head, uint32_t job, std::function<kj::Promise<Response>(Job)> then) {
  auto ask = head.control().getJobRequest();
  ask.setJob(job);
  return ask.send().then([job, then = std::move(then)](auto&& reply) -> kj::Promise<Response> {
    if (reply.hasJob()) return then(reply.getJob());
    return error_response(404, fmt::format("there is no job {}\n  `rt job list` shows the jobs", job));
  });
}

kj::Promise<Response> jobs(Head& head, const Call& call) {
  auto ask = head.control().listJobsRequest();
  ask.setLimit(call.number("limit", limits::listed_rows));
  return ask.send().then([](auto&& reply) { return json_response(view_all(reply.getJobs())); });
}

kj::Promise<Response> show_job(Head&, const Call&, Job job) { return json_response(view(job)); }

/// Answers with the job as it is afterwards.
kj::Promise<Response> stop_job(Head& head, const Call& call, Job job) {
  if (job.getOutcome().getState() != proto::JobState::RUNNING) return show_job(head, call, job);
  auto ask = home_of(head, job).stopJobRequest();
  ask.setJob(job.getId());
  return ask.send().then([&head, call](auto&&) {
    return with_job(head, call.id, [&head, call](Job ended) { return show_job(head, call, ended); });
  });
}

kj::Promise<Response> delete_job(Head& head, const Call&, Job job) {
  auto ask = head.control().deleteJobRequest();
  ask.setJob(job.getId());
  return ask.send().then([deleted = view(job)](auto&&) { return json_response(deleted); });
}

kj::Promise<Response> job_library(Head& head, const Call&, Job job) {
  auto ask = head.control().getLibraryRequest();
  ask.setHash(job.getLibraryHash());
  return ask.send().then([](auto&& reply) {
    return Response{.content_type = "application/octet-stream",
                    .body = std::string(wire::view(reply.getLibrary()))};
  });
}

kj::Promise<Response> job_log(Head& head, const Call& call, Job job) {
  const uint64_t offset = call.number("offset");
  auto ask = home_of(head, job).readLogRequest();
  ask.setJob(job.getId());
  ask.setOffset(offset);
  ask.setWait(call.number("wait") != 0);
  kj::Promise<Response> page = ask.send().then([](auto&& reply) {
    return log_response(wire::read(reply.getRecords()), reply.getNextOffset(), reply.getEnded());
  });
  if (call.number("wait") == 0) return page;
  return page.exclusiveJoin(
      head.after(max_wait_for_output).then([offset] { return log_response({}, offset, false); }));
}

kj::Promise<Response> job_lines(Head& head, const Call& call, Job job) {
  const bool is_backwards = call.query.contains("before");
  if (is_backwards && call.query.size() > 1)
    return error_response(400, "`before` takes no `offset` or `search`");
  auto ask = home_of(head, job).readLinesRequest();
  ask.setJob(job.getId());
  ask.setOffset(call.number(is_backwards ? "before" : "offset"));
  ask.setBackwards(is_backwards);
  ask.setSearch(wire::text(call.text("search")));
  return ask.send().then([](auto&& reply) { return text_response(reply.getJson()); });
}

kj::Promise<Response> job_runs(Head& head, const Call&, Job job) {
  // What an entrypoint submits has its home on the node of the shell, which may be any.
  if (job.getSubmissionId().size() > 0) {
    return gather(head, ask_runs(job.getId())).then([](kj::Array<Heard> all) {
      return gathered_response(rows_of(all), all);
    });
  }
  auto ask = home_of(head, job).runsRequest();
  ask.setJob(job.getId());
  return ask.send().then([](auto&& reply) { return text_response(reply.getJson()); });
}

}  // namespace rt::routes
