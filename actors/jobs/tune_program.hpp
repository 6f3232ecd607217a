#pragma once

#include <rt/tuning/tuning.hpp>

#include "tune_request.hpp"

namespace rt::jobs {

/// A trial that runs a program, and reports the JSON lines that it prints.
void run_program(const tuning::Config& config, tuning::Reporter& reporter, const Program& program,
                 const std::string& folder_prefix);

}  // namespace rt::jobs
