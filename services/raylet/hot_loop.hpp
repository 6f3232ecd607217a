#pragma once

#include <kj/async-io.h>

#include "engine.hpp"

namespace rt::raylet {

/// Turns the engine and the KJ loop on this thread until the engine halts or `end` resolves.
/// Throws a Failure if `end` breaks.
void run_hot_loop(Engine& engine, kj::AsyncIoContext& io, kj::Promise<void> end);

}  // namespace rt::raylet
