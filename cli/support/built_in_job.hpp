/// For the commands whose work is a job that comes with rt.
#pragma once

#include "support/run_job.hpp"

namespace rt::cli {

/// `name` is such as "train". Its settings are NAME=VALUE.
JobRequest built_in_job(const std::string& name, std::vector<std::string> settings, const JobFlags& flags);

/// `columns` and `lines`, if standard error is a terminal that can be drawn on.
void add_terminal_settings(std::vector<std::string>& settings);

/// The head's address, if that is another host and the job's driver will run there.
std::optional<std::string> remote_head();

/// Where the job is to write what the user calls `path`. A driver on another host starts in a folder that
/// goes with the job, so there it is the whole path, and the user is told.
std::string lasting_path(const std::string& path);

}  // namespace rt::cli
