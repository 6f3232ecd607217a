#pragma once

#include <string>

#include "raylet_directory.hpp"
#include "service/launch.hpp"
#include "store.hpp"
#include "wire/control.capnp.h"
#include "wire/link.hpp"

namespace rt::control {

/// What the server works with. All of it must outlive every link.
struct ServerParts {
  kj::AsyncIoContext& io;
  wire::Identity& identity;
  Store& store;
  RayletDirectory& raylets;
  const service::Settings& settings;
};

/// Serves the `Control` interface.
proto::Control::Client control_server(ServerParts parts);

}  // namespace rt::control
