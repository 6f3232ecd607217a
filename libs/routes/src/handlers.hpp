/// What answers each route. table.cpp says which is which.
#pragma once

#include <functional>

#include "routes/head.hpp"
#include "wire/convert.hpp"

namespace rt::routes {

/// A request whose parameters are in their ranges.
struct Call {
  /// The number in the path.
  uint32_t id = 0;
  std::map<std::string, std::string> query;

  std::string text(const std::string& name) const { return query.contains(name) ? query.at(name) : ""; }
  uint64_t number(const std::string& name, uint64_t unset = 0) const {
    return query.contains(name) ? std::stoull(query.at(name)) : unset;
  }
};

/// For JSON that a raylet wrote.
inline Response text_response(capnp::Text::Reader json) { return {.body = wire::read(json) + "\n"}; }

// table.cpp
kj::Promise<Response> route(Head& head, const Request& request);

// node_routes.cpp
kj::Promise<Response> status(Head& head, const Call& call);
kj::Promise<Response> nodes(Head& head, const Call& call);
kj::Promise<Response> samples(Head& head, const Call& call);
kj::Promise<Response> drain(Head& head, const Call& call);

// job_routes.cpp
using Job = proto::JobRecord::Reader;
/// Answers 404 if there is no such job.
kj::Promise<Response> with_job(Head& head, uint32_t job, std::function<kj::Promise<Response>(Job)> then);
kj::Promise<Response> jobs(Head& head, const Call& call);
kj::Promise<Response> show_job(Head& head, const Call& call, Job job);
kj::Promise<Response> stop_job(Head& head, const Call& call, Job job);
kj::Promise<Response> delete_job(Head& head, const Call& call, Job job);
kj::Promise<Response> job_library(Head& head, const Call& call, Job job);
kj::Promise<Response> job_log(Head& head, const Call& call, Job job);
kj::Promise<Response> job_lines(Head& head, const Call& call, Job job);
kj::Promise<Response> job_runs(Head& head, const Call& call, Job job);

// list_routes.cpp
kj::Promise<Response> list(Head& head, const Call& call, proto::ListKind kind);
kj::Promise<Response> functions(Head& head, const Call& call);
kj::Promise<Response> runs(Head& head, const Call& call);
kj::Promise<Response> timeline(Head& head, const Call& call);
kj::Promise<Response> trace(Head& head, const Call& call);

// metrics_route.cpp
kj::Promise<Response> metrics(Head& head, const Call& call);

}  // namespace rt::routes
