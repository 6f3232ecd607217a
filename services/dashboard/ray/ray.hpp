/// What the files of Ray's API share.
#pragma once

#include "ray/packages.hpp"
#include "routes/head.hpp"
#include "site.hpp"

namespace rt::dashboard {

using JobReader = proto::JobRecord::Reader;

/// The actor of actors/jobs/entrypoint.cpp.
inline constexpr const char* shell_class = "EntrypointShell";

// job_routes.cpp
void add_job_routes(Site& site, routes::Routes& cluster, Packages& packages);
/// `id` is a submission id, or else a job's number.
kj::Promise<capnp::Response<proto::Control::GetJobResults>> find_job(routes::Head& head,
                                                                     const std::string& id);

// job_details.cpp
/// An array of what Ray calls JobDetails.
kj::Promise<Json> describe_jobs(routes::Routes& cluster, const std::vector<JobReader>& jobs);
kj::Promise<Json> describe_all_jobs(routes::Routes& cluster);

// job_logs.cpp
kj::Promise<std::string> read_log(routes::Head& head, JobReader job);
/// Sends the log until the job has ended, and then closes the socket.
kj::Promise<void> tail_log(routes::Head& head, const std::string& id, kj::WebSocket& socket);

// state_lists.cpp
void add_state_routes(Site& site, routes::Routes& cluster);

// state_rows.cpp: from the rows of rt's own lists. A row's `node` has been replaced by its id.
Json ray_node(const Json& node);
Json ray_actor(const Json& actor);
Json ray_task(const Json& task);
Json ray_group(const Json& group);

}  // namespace rt::dashboard
