/// Shapes the process before the job's library loads, since OpenMP and CUDA read their settings only once.
#pragma once

#include "ipc/channel.hpp"
#include "ipc/messages.hpp"

namespace rt::worker {

/// Makes sure that the process ends with its raylet, and that whatever it starts stays below it.
void bind_to_raylet(const ipc::Channel& channel);

/// Takes on the job's environment, folder and CPUs. If the environment has other settings for the dynamic
/// loader, the process starts again, and this call does not return.
void enter(const ipc::Assign& assignment, char** argv);

}  // namespace rt::worker
