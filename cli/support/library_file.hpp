#pragma once

#include <string>

namespace rt::cli {

/// Throws a Failure that says why, unless `path` is a regular file that can be read.
void expect_file(const std::string& path);

/// The bytes of a job's library. What is plainly no library for this machine is refused here, with the
/// cause, so that no cluster is started for it.
std::string read_library(const std::string& path);

}  // namespace rt::cli
