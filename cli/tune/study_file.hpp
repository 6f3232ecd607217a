#pragma once

#include "jobs/tune_request.hpp"

namespace rt::cli {

/// All but the command. Throws a Failure that lists the file's problems.
jobs::TuneRequest read_study_file(const std::string& path);

}  // namespace rt::cli
