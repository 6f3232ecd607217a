#pragma once

#include "jobs.hpp"
#include "publications.hpp"
#include "samples.hpp"
#include "wire/raylet.capnp.h"

namespace rt::raylet {

/// The parts that answer calls.
struct Served {
  Engine& engine;
  Jobs& jobs;
  JobLogs& logs;
  Clerk& clerk;
  Publications& publications;
  Samples& samples;
};

/// What peers, the command line and the dashboard call. Its arguments must outlive every link that carries
/// it. Until `opening` resolves it answers only `hello`, and other calls wait.
proto::Raylet::Client make_server(const Served& parts, kj::Promise<void> opening);

}  // namespace rt::raylet
