/// Where machines come from: Slurm, or the user's script.
#pragma once

#include <memory>

#include "launch/agent.hpp"
#include "launch/autoscaler_settings.hpp"

namespace rt::autoscaler {

struct Grant {
  std::unique_ptr<launch::Agent> agent;
  Instant ends_at = never;
};

/// Waits for a machine, for as long as that takes, and logs in to it.
Grant acquire(const launch::AutoscalerSettings& settings, const std::string& name,
              const launch::AgentOptions& options);

}  // namespace rt::autoscaler
