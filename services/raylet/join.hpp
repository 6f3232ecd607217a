/// How a raylet becomes a node of its cluster.
#pragma once

#include "control_link.hpp"
#include "service/launch.hpp"

namespace rt::raylet {

/// What a node says of itself. It must outlive the attempt.
struct Applicant {
  const service::Settings& settings;
  const machine::NodeResources& resources;
  std::string host_name;
  /// It is served on the node's port already, since the head dials back.
  proto::Raylet::Client raylet;
};

/// Registers with the control store. A first start fails within `max_time_to_join`, and says why. A restarted
/// raylet tries until its head is back.
kj::Promise<Membership> join(kj::AsyncIoContext& io, wire::Identity& identity, Applicant& applicant);

inline constexpr Duration max_time_to_join = 9s;

}  // namespace rt::raylet
