/// How the jobs behind the training commands start, stop and fail.
#pragma once

#include "settings.hpp"

namespace rt::jobs {

/// For a job's `main`: what it throws is an error for the user.
int run_built_in(int argc, char** argv, int (*job)(const Settings&));

/// From this call on, Ctrl-C and `rt job stop` only make `is_asked_to_stop` true, so that the job can save
/// its work.
void stop_gently();
bool is_asked_to_stop();

}  // namespace rt::jobs
