#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace rt::table::internal {

/// Throws `Error` if `bytes` is more than `max_file_bytes`.
void check_input_size(std::string_view source, std::size_t bytes);

/// All of a file or a pipe. Throws `Error` if it cannot be read or is longer than `max_file_bytes`.
std::string read_file(const std::string& path);

}  // namespace rt::table::internal
