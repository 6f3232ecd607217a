#pragma once

#include "jobs.hpp"
#include "wire/raylet.capnp.h"

namespace rt::raylet {

/// What the command line and the dashboard call. Its arguments must outlive every link that carries it.
proto::Raylet::Client make_server(Engine& engine, Jobs& jobs, JobLogs& logs);

}  // namespace rt::raylet
