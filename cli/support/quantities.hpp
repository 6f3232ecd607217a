/// The values of flags.
#pragma once

#include <cstdint>
#include <string>

#include "base/time.hpp"

namespace rt::cli {

/// These throw a Failure that names `what`.
uint64_t read_count(const std::string& text, const std::string& what, uint64_t least, uint64_t most);
double read_number(const std::string& text, const std::string& what);
/// Seconds, or a number with the unit s, min (or m), h or d.
Duration read_duration(const std::string& text, const std::string& what);
/// The same, in seconds, for `--time-limit`.
double read_time_limit(const std::string& text);

}  // namespace rt::cli
