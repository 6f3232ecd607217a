/// Finding the head that a command is meant for.
#pragma once

#include <optional>
#include <string>

#include "service/cluster_file.hpp"

namespace rt::cli {

inline constexpr uint16_t default_port = 7265;
inline constexpr uint16_t default_dashboard_port = 8265;

/// The cluster at RT_ADDRESS, or else the one that runs in `home`, or that `rt up` has started from it. One
/// with no node in `home` has only its `address`.
std::optional<service::ClusterInfo> find_head(const service::Home& home);
/// Likewise, but throws a Failure that says how to get one.
service::ClusterInfo expect_head(const service::Home& home);

}  // namespace rt::cli
