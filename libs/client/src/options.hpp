/// Checks what a job asks for, where the job can still catch the error, and puts it in the raylet's terms.
#pragma once

#include <rt/abi.h>

#include "ipc/messages.hpp"

namespace rt::client {

enum class Callee : uint8_t { task, method, actor, reservation };

/// The result borrows the name. Throws a Failure that names `function` and the option at fault.
ipc::CallOptions checked_options(const rt_options& options, Callee callee, const std::string& function);

Bundle checked_bundle(const rt_resources& resources);

}  // namespace rt::client
