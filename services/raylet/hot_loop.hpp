#pragma once

#include <kj/async-io.h>

#include "engine.hpp"

namespace rt::raylet {

/// Turns the engine and the KJ loop on this thread until `end` resolves, and throws a Failure if it breaks.
void run_hot_loop(Engine& engine, kj::AsyncIoContext& io, kj::Promise<void> end);

}  // namespace rt::raylet
