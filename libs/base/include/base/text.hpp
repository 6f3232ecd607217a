/// Quantities as people read and type them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"
#include "base/time.hpp"

namespace rt {

/// "1 CPU", "0.5 CPUs".
std::string counted(double count, std::string_view noun);
/// "a", "a and b", "a, b and c".
std::string join_with_and(const std::vector<std::string>& parts);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// Keeps empty parts, but finds none in empty text.
std::vector<std::string> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);

/// "1.5 GiB".
std::string format_bytes(uint64_t bytes);
/// "250 ms", "1.5 s", "12 min 5 s".
std::string format_duration(Duration duration);
/// Reads "1000000", "64MiB", "1.5G" or "2 GB". Throws a Failure on anything else.
uint64_t parse_bytes(std::string_view text);

/// Node, incarnation, block and count, as in "1.1.3.17".
std::string to_string(ObjectId id);

/// A C++ name as it is written. Anything else comes back unchanged.
std::string demangle(const std::string& symbol);

}  // namespace rt
