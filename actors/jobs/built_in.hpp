/// How the jobs behind the training commands start, stop and fail.
#pragma once

#include <csignal>

#include "settings.hpp"

namespace rt::jobs {

/// For a job's `main`: what it throws is an error for the user.
int run_built_in(int argc, char** argv, int (*job)(const Settings&));

/// From this call on, Ctrl-C and `rt job stop` only make `is_asked_to_stop` true, so that the job can save
/// its work.
void stop_gently();
bool is_asked_to_stop();

/// What such a job then returns, like one that the signal has ended.
inline constexpr int stopped_status = 128 + SIGTERM;

}  // namespace rt::jobs
