#include "routes/routes.hpp"

#include <fmt/core.h>

#include <charconv>
#include <functional>
#include <optional>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "head.hpp"
#include "service/job_log.hpp"
#include "views.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"

namespace rt::routes {
namespace {

/// Less than `answer_timeout`, so that following a quiet job is no error.
constexpr Duration max_wait_for_output = 20s;
constexpr uint64_t default_drain_ms = 300'000;
/// A request that only reads is sent again if a service went away under it, since that service is restarted.
constexpr int max_repeats = 2;
constexpr Duration repeat_pause = 100ms;

using JobHandler = std::function<kj::Promise<Response>(proto::JobRecord::Reader)>;

template <class T>
std::optional<T> to_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

template <class T>
std::optional<T> query_number(const Request& request, const std::string& name, T unset) {
  const auto found = request.query.find(name);
  return found == request.query.end() ? unset : to_number<T>(found->second);
}

std::optional<proto::ListKind> list_kind(const std::string& name) {
  if (name == "tasks") return proto::ListKind::TASKS;
  if (name == "actors") return proto::ListKind::ACTORS;
  if (name == "groups") return proto::ListKind::GROUPS;
  if (name == "objects") return proto::ListKind::OBJECTS;
  return std::nullopt;
}

Response log_response(const std::vector<LogRecord>& records, uint64_t next_offset, bool ended) {
  Response response{
      .content_type = "application/octet-stream",
      .headers = {{"Rt-Next-Offset", std::to_string(next_offset)}, {"Rt-Ended", ended ? "1" : "0"}}};
  for (const LogRecord& record : records) service::encode_log_record(record, response.body);
  return response;
}

Response no_such_route() { return error_response(404, "there is no such route"); }
Response wrong_method() { return error_response(405, "this route takes another method"); }
Response bad_number() { return error_response(400, "a parameter is not a whole number in its range"); }

kj::Promise<Response> with_job(Head& head, uint32_t job, JobHandler handler) {
  auto call = head.control().getJobRequest();
  call.setJob(job);
  return call.send().then([job, handler = std::move(handler)](auto&& reply) -> kj::Promise<Response> {
    if (reply.hasJob()) return handler(reply.getJob());
    return error_response(404, fmt::format("there is no job {}\n  `rt job list` shows the jobs", job));
  });
}

kj::Promise<Response> show_job(proto::JobRecord::Reader job) { return json_response(view(job)); }

kj::Promise<Response> jobs(Head& head, uint32_t limit) {
  auto call = head.control().listJobsRequest();
  call.setLimit(limit);
  return call.send().then([](auto&& reply) { return json_response(view_all(reply.getJobs())); });
}

/// Answers with the job as it is afterwards.
kj::Promise<Response> stop_job(Head& head, proto::JobRecord::Reader job) {
  if (job.getOutcome().getState() != proto::JobState::RUNNING) return show_job(job);
  auto call = head.raylet(job.getOwner().getNode()).stopJobRequest();
  call.setJob(job.getId());
  return call.send().then([&head, id = job.getId()](auto&&) { return with_job(head, id, show_job); });
}

kj::Promise<Response> delete_job(Head& head, proto::JobRecord::Reader job) {
  auto call = head.control().deleteJobRequest();
  call.setJob(job.getId());
  return call.send().then([deleted = view(job)](auto&&) { return json_response(deleted); });
}

kj::Promise<Response> job_log(Head& head, proto::JobRecord::Reader job, uint64_t offset, bool wait) {
  auto call = head.raylet(job.getOwner().getNode()).readLogRequest();
  call.setJob(job.getId());
  call.setOffset(offset);
  call.setWait(wait);
  kj::Promise<Response> page = call.send().then([](auto&& reply) {
    return log_response(wire::read(reply.getRecords()), reply.getNextOffset(), reply.getEnded());
  });
  if (!wait) return page;
  return page.exclusiveJoin(
      head.after(max_wait_for_output).then([offset] { return log_response({}, offset, false); }));
}

kj::Promise<Response> job_library(Head& head, proto::JobRecord::Reader job) {
  auto call = head.control().getLibraryRequest();
  call.setHash(job.getLibraryHash());
  return call.send().then([](auto&& reply) {
    return Response{.content_type = "application/octet-stream",
                    .body = std::string(wire::view(reply.getLibrary()))};
  });
}

kj::Promise<Response> route_job(Head& head, const Request& request, uint32_t job, const std::string& action) {
  const auto is = [&](const char* method, const char* name) {
    return request.method == method && action == name;
  };
  if (is("GET", "")) return with_job(head, job, show_job);
  if (is("DELETE", "")) return with_job(head, job, [&head](auto record) { return delete_job(head, record); });
  if (is("POST", "stop")) return with_job(head, job, [&head](auto record) { return stop_job(head, record); });
  if (is("GET", "library"))
    return with_job(head, job, [&head](auto record) { return job_library(head, record); });
  if (is("GET", "log")) {
    const std::optional<uint64_t> offset = query_number<uint64_t>(request, "offset", 0);
    const std::optional<uint32_t> wait = query_number<uint32_t>(request, "wait", 0);
    if (!offset || !wait) return bad_number();
    return with_job(head, job,
                    [=, &head](auto record) { return job_log(head, record, *offset, *wait != 0); });
  }
  const bool known = action.empty() || action == "stop" || action == "library" || action == "log";
  return known ? wrong_method() : no_such_route();
}

kj::Promise<Response> route_drain(Head& head, const Request& request, uint32_t node) {
  if (request.method != "POST") return wrong_method();
  const std::optional<uint64_t> within_ms = query_number(request, "within_ms", default_drain_ms);
  if (!within_ms) return bad_number();
  return drain(head, node, *within_ms);
}

kj::Promise<Response> route(Head& head, const Request& request) {
  const std::vector<std::string>& path = request.path;
  const bool is_get = request.method == "GET";
  if (path == std::vector<std::string>{"api", "healthz"}) {
    return is_get ? json_response(Json::object().set("status", "ok").set("version", RT_VERSION))
                  : wrong_method();
  }
  if (path.size() < 3 || path.size() > 5 || path[0] != "api" || path[1] != "rt") return no_such_route();
  const std::string& subject = path[2];
  if (path.size() > 3) {
    const std::optional<uint32_t> id = to_number<uint32_t>(path[3]);
    const std::string action = path.size() == 5 ? path[4] : "";
    if (id && subject == "jobs") return route_job(head, request, *id, action);
    if (id && subject == "nodes" && action == "drain") return route_drain(head, request, *id);
    return no_such_route();
  }

  const std::optional<proto::ListKind> kind = list_kind(subject);
  if (!kind && subject != "status" && subject != "nodes" && subject != "jobs") return no_such_route();
  if (!is_get) return wrong_method();
  const std::optional<uint32_t> limit = query_number(request, "limit", limits::listed_rows);
  const std::optional<uint32_t> job = query_number<uint32_t>(request, "job", 0);
  if (!limit || !job || *limit > limits::listed_rows) return bad_number();
  if (kind && *job == 0) return list(head, *kind, 0, *limit);
  if (kind) return with_job(head, *job, [=, &head](auto) { return list(head, *kind, *job, *limit); });
  if (subject == "jobs") return jobs(head, *limit);
  return subject == "nodes" ? nodes(head) : status(head);
}

kj::Promise<Response> attempt(Head& head, const Request& request, int repeats) {
  return kj::evalNow([&] { return route(head, request); })
      .catch_([&head, request, repeats](kj::Exception&& error) -> kj::Promise<Response> {
        if (!wire::is_link_lost(error))
          return error_response(head.client ? 409 : 503, wire::message_of(error));
        if (repeats == 0) return error_response(503, "a service of the cluster went away; try again");
        return head.after(repeat_pause).then([&head, request, repeats] {
          return attempt(head, request, repeats - 1);
        });
      });
}

}  // namespace

proto::Control::Client Head::control() {
  if (client) return *client;
  auto dialled = kj::newPromiseAndFulfiller<proto::Control::Client>();
  client = kj::mv(dialled.promise);
  auto& announce = *dialled.fulfiller;
  watching = wire::connect(io, identity, address)
                 .then([this, &announce](kj::Own<wire::Link> opened) {
                   link = kj::mv(opened);
                   announce.fulfill(link->peer().castAs<proto::Control>());
                   return link->when_lost();
                 })
                 .then([this] { client.reset(); },
                       [this, &announce](kj::Exception&& error) {
                         client.reset();
                         announce.reject(kj::mv(error));
                       })
                 .attach(kj::mv(dialled.fulfiller))
                 .eagerlyEvaluate(nullptr);
  return *client;
}

proto::Raylet::Client Head::raylet(uint32_t node) {
  auto call = control().getRayletRequest();
  call.setNode(node);
  return call.send().getRaylet();
}

kj::Promise<void> Head::after(Duration delay) {
  // The loop's own idea of now is stale if it has not run for a while.
  return io.provider->getTimer().atTime(kj::systemPreciseMonotonicClock().now() + wire::to_kj(delay));
}

Routes::Routes(kj::AsyncIoContext& io, wire::Identity& identity, std::string head_address)
    : head_(std::make_unique<Head>(io, identity, std::move(head_address))) {}

Routes::~Routes() = default;

kj::Promise<Response> Routes::handle(const Request& request) {
  return attempt(*head_, request, request.method == "GET" ? max_repeats : 0)
      .exclusiveJoin(head_->after(answer_timeout).then([] {
        return error_response(504, "the cluster gave no answer in " + format_duration(answer_timeout));
      }));
}

}  // namespace rt::routes
