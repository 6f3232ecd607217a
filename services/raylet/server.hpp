#pragma once

#include "jobs.hpp"
#include "wire/raylet.capnp.h"

namespace rt::raylet {

/// What peers, the command line and the dashboard call. Its arguments must outlive every link that carries
/// it. Until `opening` resolves it answers only `hello`, and other calls wait.
proto::Raylet::Client make_server(Engine& engine, Jobs& jobs, JobLogs& logs, kj::Promise<void> opening);

}  // namespace rt::raylet
