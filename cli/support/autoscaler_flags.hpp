/// The half of `rt up` that starts a head alone, and leaves the nodes to an autoscaler.
#pragma once

#include "launch/autoscaler_settings.hpp"
#include "support/cluster_flags.hpp"
#include "support/host_flags.hpp"

namespace rt::cli {

struct AutoscalerFlags {
  launch::AutoscalerSettings settings;
  Amount head_cpus = 0;
  /// The names of those that the user gave.
  std::vector<std::string> given;

  /// Throws a UsageError if the flags are at odds.
  bool is_wanted(const HostFlags& hosts) const;
};

void add_autoscaler_flags(Command command, AutoscalerFlags& flags);

/// In RT_HOME. `nodes` describe those that are added. It returns a sentence on what the autoscaler will do.
std::string start_autoscaling_head(const AutoscalerFlags& flags, const HostFlags& hosts,
                                   const ClusterFlags& nodes, const launch::FleetOptions& ports);

}  // namespace rt::cli
