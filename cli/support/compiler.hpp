/// Building a job against the installation that this command belongs to.
#pragma once

#include <string>
#include <vector>

#include "support/interrupt.hpp"

namespace rt::cli {

/// Judged by the name's ending.
bool is_source_file(const std::string& path);

/// `inputs` are sources and flags. They come after rt's own flags, and so override them.
std::vector<std::string> compiler_command(const std::vector<std::string>& inputs, const std::string& output);

/// Runs the command, with all that it prints on standard error. Returns false if it was interrupted, and
/// throws a Failure that names `source` if it failed.
bool compile(const std::vector<std::string>& command, const std::string& source, const Interrupt& interrupt);

}  // namespace rt::cli
