#pragma once

#include <string>

#include "raylet_directory.hpp"
#include "store.hpp"
#include "wire/control.capnp.h"

namespace rt::control {

/// Serves the `Control` interface. The store and the directory must outlive every link.
proto::Control::Client control_server(Store& store, RayletDirectory& raylets, std::string dashboard_url);

}  // namespace rt::control
