/// Records where a job threw or crashed.
#pragma once

#include <string>

#include "ipc/channel.hpp"

namespace rt::worker {

/// From now on, a fatal signal or an uncaught exception leaves a backtrace in the channel's last words.
void record_crashes(ipc::Channel& channel);

/// The backtrace of this thread's latest `throw`, in the form of ipc/last_words.hpp.
std::string throw_site();

/// Such as "std::runtime_error: no such file". Call it while an exception is being handled.
std::string describe_current_exception();

}  // namespace rt::worker
