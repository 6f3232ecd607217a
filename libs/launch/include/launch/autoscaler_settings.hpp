/// What `rt up` tells `rt-autoscaler`, by way of the head's settings.
#pragma once

#include "control/scaler.hpp"
#include "launch/login.hpp"
#include "service/launch.hpp"

namespace rt::launch {

struct AutoscalerSettings {
  control::ScalingPolicy policy;
  /// Of each node that it adds.
  service::NodeSettings node;
  /// 0 leaves it to Slurm's partition; a script's machines then have none.
  Duration time_limit{};
  /// From a machine's grant until its node has joined.
  Duration start_timeout = 30s;
  /// An absolute path. Empty for Slurm.
  std::string script;
  std::vector<std::string> srun_flags;
  SshOptions ssh;
  std::vector<std::string> interfaces;
  uint16_t node_port = 0;
  bool may_copy = true;

  /// What a new node is expected to offer. Throws a Failure if the flags make no node.
  control::talk::Outlook promise() const;

  std::string write() const;
  static AutoscalerSettings read(const std::string& text);
};

}  // namespace rt::launch
