#include "routes.hpp"

#include <fmt/core.h>

#include <charconv>
#include <optional>

#include "base/limits.hpp"
#include "service/job_log.hpp"
#include "views.hpp"
#include "wire/convert.hpp"
#include "wire/link.hpp"

namespace rt::dashboard {
namespace {

/// Less than the server's own limit, so that following a quiet job is no error.
constexpr Duration max_wait_for_output = 20s;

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

template <class List>
Json view_all(List records) {
  Json::Array items;
  for (auto record : records) items.push_back(view(record));
  return items;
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

}  // namespace

kj::Promise<Response> Routes::handle(const Request& request) {
  const std::vector<std::string>& path = request.path;
  const bool is_get = request.method == "GET";
  if (path == std::vector<std::string>{"api", "healthz"}) {
    return is_get ? json_response(Json::object().set("status", "ok").set("version", RT_VERSION))
                  : wrong_method();
  }
  if (path.size() < 3 || path.size() > 5 || path[0] != "api" || path[1] != "rt") return no_such_route();
  const std::string& subject = path[2];
  if (path.size() > 3) {
    const std::optional<uint32_t> job = to_number<uint32_t>(path[3]);
    if (subject != "jobs" || !job) return no_such_route();
    return handle_job(request, *job, path.size() == 5 ? path[4] : "");
  }

  const std::optional<proto::ListKind> kind = list_kind(subject);
  if (!kind && subject != "status" && subject != "nodes" && subject != "jobs") return no_such_route();
  if (!is_get) return wrong_method();
  const std::optional<uint32_t> limit = query_number(request, "limit", limits::listed_rows);
  const std::optional<uint32_t> job = query_number<uint32_t>(request, "job", 0);
  if (!limit || !job || *limit > limits::listed_rows) return bad_number();
  if (kind) return list(*kind, *job, *limit);
  if (subject == "jobs") return jobs(*limit);
  return subject == "nodes" ? nodes() : status();
}

kj::Promise<Response> Routes::handle_job(const Request& request, uint32_t job, const std::string& action) {
  const auto is = [&](const char* method, const char* name) {
    return request.method == method && action == name;
  };
  if (is("GET", "")) return with_job(job, [](auto record) { return json_response(view(record)); });
  if (is("DELETE", "")) return with_job(job, [this](auto record) { return delete_job(record); });
  if (is("POST", "stop")) return with_job(job, [this](auto record) { return stop_job(record); });
  if (is("GET", "library")) return with_job(job, [this](auto record) { return job_library(record); });
  if (is("GET", "log")) {
    const std::optional<uint64_t> offset = query_number<uint64_t>(request, "offset", 0);
    const std::optional<uint32_t> wait = query_number<uint32_t>(request, "wait", 0);
    if (!offset || !wait) return bad_number();
    return with_job(job, [=, this](auto) { return job_log(job, *offset, *wait != 0); });
  }
  const bool known = action.empty() || action == "stop" || action == "library" || action == "log";
  return known ? wrong_method() : no_such_route();
}

kj::Promise<Response> Routes::with_job(uint32_t job, JobHandler handler) {
  auto call = control_.getJobRequest();
  call.setJob(job);
  return call.send().then([job, handler = std::move(handler)](auto&& reply) -> kj::Promise<Response> {
    if (reply.hasJob()) return handler(reply.getJob());
    return error_response(404, fmt::format("there is no job {}\n  `rt job list` shows the jobs", job));
  });
}

proto::Raylet::Client Routes::raylet() { return control_.getRayletRequest().send().getRaylet(); }

kj::Promise<Response> Routes::status() {
  // The raylet comes first: it is awaited if it is restarting, and the list of nodes then shows it alive.
  return raylet()
      .statusRequest()
      .send()
      .then([this](auto&& load) {
        return control_.describeRequest().send().then([this, load = kj::mv(load)](auto&& reply) {
          Json cluster = Json::object();
          cluster.set("address", head_address_)
              .set("dashboard_url", wire::read(reply.getDashboardUrl()))
              .set("version", RT_VERSION)
              .set("cluster_id", wire::read(reply.getClusterId()))
              .set("epoch", reply.getEpoch());
          add_status(cluster, load.getStatus());
          return cluster;
        });
      })
      .then([this](Json cluster) {
        return control_.listNodesRequest().send().then([cluster = std::move(cluster)](auto&& reply) mutable {
          return json_response(cluster.set("nodes", view_all(reply.getNodes())));
        });
      });
}

kj::Promise<Response> Routes::nodes() {
  return control_.listNodesRequest().send().then(
      [](auto&& reply) { return json_response(view_all(reply.getNodes())); });
}

kj::Promise<Response> Routes::jobs(uint32_t limit) {
  auto call = control_.listJobsRequest();
  call.setLimit(limit);
  return call.send().then([](auto&& reply) { return json_response(view_all(reply.getJobs())); });
}

kj::Promise<Response> Routes::list(proto::ListKind kind, uint32_t job, uint32_t limit) {
  const auto ask = [=, this] {
    auto call = raylet().listRequest();
    call.setKind(kind);
    call.setJob(job);
    call.setLimit(limit);
    return call.send().then([](auto&& reply) { return Response{.body = wire::read(reply.getJson())}; });
  };
  return job == 0 ? ask() : with_job(job, [ask](auto) { return ask(); });
}

/// Answers with the job as it is afterwards.
kj::Promise<Response> Routes::stop_job(proto::JobRecord::Reader job) {
  if (job.getOutcome().getState() != proto::JobState::RUNNING) return json_response(view(job));
  auto call = raylet().stopJobRequest();
  call.setJob(job.getId());
  return call.send().then([this, id = job.getId()](auto&&) {
    return with_job(id, [](auto record) { return json_response(view(record)); });
  });
}

kj::Promise<Response> Routes::delete_job(proto::JobRecord::Reader job) {
  auto call = control_.deleteJobRequest();
  call.setJob(job.getId());
  return call.send().then([deleted = view(job)](auto&&) { return json_response(deleted); });
}

kj::Promise<Response> Routes::job_log(uint32_t job, uint64_t offset, bool wait) {
  auto call = raylet().readLogRequest();
  call.setJob(job);
  call.setOffset(offset);
  call.setWait(wait);
  kj::Promise<Response> page = call.send().then([](auto&& reply) {
    return log_response(wire::read(reply.getRecords()), reply.getNextOffset(), reply.getEnded());
  });
  if (!wait) return page;
  return page.exclusiveJoin(timer_.afterDelay(wire::to_kj(max_wait_for_output)).then([offset] {
    return log_response({}, offset, false);
  }));
}

kj::Promise<Response> Routes::job_library(proto::JobRecord::Reader job) {
  auto call = control_.getLibraryRequest();
  call.setHash(job.getLibraryHash());
  return call.send().then([](auto&& reply) {
    return Response{.content_type = "application/octet-stream",
                    .body = std::string(wire::view(reply.getLibrary()))};
  });
}

}  // namespace rt::dashboard
