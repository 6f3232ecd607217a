// Every route, once: requests are dispatched and checked by this table, and described from it.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "handlers.hpp"

namespace rt::routes {
namespace {

using Handler = std::function<kj::Promise<Response>(Head&, const Call&)>;
using Kind = proto::ListKind;

struct Route {
  RouteInfo info;
  Handler handler;
};

Handler of_job(kj::Promise<Response> (*handler)(Head&, const Call&, Job)) {
  return [handler](Head& head, const Call& call) {
    return with_job(head, call.id, [=, &head](Job job) { return handler(head, call, job); });
  };
}

/// An unknown `job` in the query is an error, and not an empty list.
Handler filtered(Handler handler) {
  return [handler = std::move(handler)](Head& head, const Call& call) {
    const uint32_t job = call.number("job");
    return job == 0 ? handler(head, call)
                    : with_job(head, job, [=, &head](Job) { return handler(head, call); });
  };
}

Handler listing(Kind kind) {
  return filtered([kind](Head& head, const Call& call) { return list(head, call, kind); });
}

kj::Promise<Response> health(Head&, const Call&) {
  return json_response(Json::object().set("status", "ok").set("version", RT_VERSION));
}

std::vector<Route> make_table() {
  const Parameter job{"job", "integer", "Only those of this job", UINT32_MAX};
  const Parameter limit{"limit", "integer", "At most this many", limits::listed_rows};
  const Parameter name{"name", "string", "A part of the name, or a whole id", limits::name_bytes};
  const Parameter offset{"offset", "integer", "0, or where an earlier answer ended"};
  const std::vector<Parameter> filters{job,
                                       {"state", "string", "Only those in this state", limits::name_bytes},
                                       name,
                                       limit,
                                       {"offset", "integer", "Rows to skip", limits::listed_rows},
                                       {"details", "integer", "1 adds times, errors and ids to tasks", 1}};
  const std::vector<Parameter> line_query{
      offset,
      {"before", "integer", "Read back from here, or from the end if past it"},
      {"search", "string", "Only lines with this text", limits::name_bytes}};
  const std::string bytes = "application/octet-stream";
  return {
      {{"GET", "/api/healthz", "Whether the dashboard answers"}, health},
      {{"GET", "/metrics", "rt's and the jobs' metrics, for Prometheus", {}, "text/plain"}, metrics},
      {{"GET", "/api/rt/status", "The cluster's resources and load, in all and by node"}, status},
      {{"GET", "/api/rt/nodes", "The nodes"}, nodes},
      {{"GET",
        "/api/rt/nodes/{node}/samples",
        "A node's load over time",
        {{"seconds", "integer", "How far back", 3600}}},
       samples},
      {{"POST",
        "/api/rt/nodes/{node}/drain",
        "Drain a node",
        {{"within_ms", "integer", "When it leaves at the latest"}}},
       drain},
      {{"GET", "/api/rt/jobs", "The latest jobs, oldest first", {limit}}, jobs},
      {{"GET", "/api/rt/jobs/{job}", "One job"}, of_job(show_job)},
      {{"DELETE", "/api/rt/jobs/{job}", "Remove an ended job from the history"}, of_job(delete_job)},
      {{"POST", "/api/rt/jobs/{job}/stop", "Stop a job, and wait for its end"}, of_job(stop_job)},
      {{"GET", "/api/rt/jobs/{job}/library", "The library that a job ran", {}, bytes}, of_job(job_library)},
      {{"GET",
        "/api/rt/jobs/{job}/log",
        "A job's log records",
        {offset, {"wait", "integer", "1 waits for output"}},
        bytes},
       of_job(job_log)},
      {{"GET", "/api/rt/jobs/{job}/lines", "A part of a job's log as text", line_query}, of_job(job_lines)},
      {{"GET", "/api/rt/jobs/{job}/runs", "The charts and tables of a job's runs"}, of_job(job_runs)},
      {{"GET", "/api/rt/runs", "The runs of the latest jobs"}, runs},
      {{"GET", "/api/rt/tasks", "Live tasks, then the history", filters}, listing(Kind::TASKS)},
      {{"GET", "/api/rt/actors", "Actors", filters}, listing(Kind::ACTORS)},
      {{"GET", "/api/rt/groups", "Actor groups and reservations", filters}, listing(Kind::GROUPS)},
      {{"GET", "/api/rt/objects", "Objects", filters}, listing(Kind::OBJECTS)},
      {{"GET", "/api/rt/demand", "What waits for resources, and why", {job, limit}}, listing(Kind::DEMANDS)},
      {{"GET", "/api/rt/functions", "Exact counts of tasks by job and function", {job, name}},
       filtered(functions)},
      {{"GET", "/api/rt/timeline", "When and where the latest tasks ran", {job, limit}}, filtered(timeline)},
      {{"GET", "/api/rt/trace", "The timeline as a trace for Perfetto", {job, limit}}, filtered(trace)},
  };
}

const std::vector<Route>& table() {
  static const std::vector<Route> routes = make_table();
  return routes;
}

template <class T>
std::optional<T> to_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// The number in the path, which is 0 if the pattern has none.
std::optional<uint32_t> match(const std::string& pattern, const std::vector<std::string>& path) {
  const std::vector<std::string> parts = split(pattern.substr(1), '/');
  if (parts.size() != path.size()) return std::nullopt;
  std::optional<uint32_t> id = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].starts_with('{')) {
      id = to_number<uint32_t>(path[i]);
    } else if (parts[i] != path[i]) {
      return std::nullopt;
    }
  }
  return id;
}

std::string flaw_of(const Parameter& parameter, const std::string& value) {
  if (parameter.type == "string") {
    if (value.size() <= parameter.most) return "";
    return fmt::format("`{}` is longer than {} bytes", parameter.name, parameter.most);
  }
  if (const std::optional<uint64_t> number = to_number<uint64_t>(value); number && *number <= parameter.most)
    return "";
  return fmt::format("`{}` must be a whole number from 0 to {}", parameter.name, parameter.most);
}

kj::Promise<Response> run(Head& head, const Route& route, const Request& request, uint32_t id) {
  Call call{id};
  for (const Parameter& parameter : route.info.query) {
    const auto given = request.query.find(parameter.name);
    if (given == request.query.end()) continue;
    if (const std::string flaw = flaw_of(parameter, given->second); !flaw.empty())
      return error_response(400, flaw);
    call.query.insert(*given);
  }
  return route.handler(head, call);
}

}  // namespace

const std::vector<RouteInfo>& all_routes() {
  static const std::vector<RouteInfo> described = [] {
    std::vector<RouteInfo> list(table().size());
    std::ranges::transform(table(), list.begin(), &Route::info);
    return list;
  }();
  return described;
}

kj::Promise<Response> route(Head& head, const Request& request) {
  bool is_known = false;
  for (const Route& each : table()) {
    const std::optional<uint32_t> id = match(each.info.path, request.path);
    if (id && each.info.method == request.method) return run(head, each, request, *id);
    is_known |= id.has_value();
  }
  return is_known ? error_response(405, "this route takes another method")
                  : error_response(404, "there is no such route");
}

}  // namespace rt::routes
