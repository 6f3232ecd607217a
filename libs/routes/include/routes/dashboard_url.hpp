#pragma once

#include "service/sockets.hpp"
#include "wire/control.capnp.h"
#include "wire/convert.hpp"

namespace rt::routes {

/// The dashboard's URL for one who reaches the head at `head`. That of a local one holds on the head's host.
inline std::string dashboard_url(proto::Control::DescribeResults::Reader cluster, const std::string& head) {
  std::string given = wire::read(cluster.getDashboardUrl());
  if (cluster.getDashboardIsLocal()) return given;
  const size_t host = given.find("://") + 3;
  return given.substr(0, host) + service::reachable_address(given.substr(host), head);
}

}  // namespace rt::routes
