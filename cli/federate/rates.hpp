/// The optimisers and the schedule in a FLUTE file.
#pragma once

#include <rt/federated/settings.hpp>

#include "federate/section.hpp"

namespace rt::cli {

/// From `optimizer_config` and `annealing_config`.
void read_server_optimizer(const Section& server, federated::Settings& settings);

/// From the `optimizer_config` of a client or of the replay.
void read_local_optimizer(const Section& parent, federated::Lesson& lesson);

}  // namespace rt::cli
