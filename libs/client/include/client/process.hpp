/// The life of a worker process, as services/worker drives it. None of this is part of the job interface.
#pragma once

#include <string>

#include "ipc/channel.hpp"
#include "ipc/messages.hpp"

#pragma GCC visibility push(default)
namespace rt::client::process {

/// Maps what the raylet shares. The descriptors stay open until `hide_descriptors`.
ipc::Channel& attach();

/// Waits until the raylet gives this process to a job. The message stays in the ring until `start`, so that a
/// process which execs itself reads it again.
const ipc::Assign& await_assignment();

void hide_descriptors();

/// Lets the job call rt. `throw_site` gives the backtrace of the calling thread's last `throw`.
void start(std::string (*throw_site)());

/// Runs tasks, or an actor, until the raylet retires this process.
void serve();

}  // namespace rt::client::process
#pragma GCC visibility pop
