#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace rt::table::internal {

/// Throws `Error` if `bytes` is more than `max_file_bytes`.
void check_input_size(std::string_view source, std::size_t bytes);

/// The files that `path` matches, in byte order; only itself if it is a file or has no wildcard.
std::vector<std::string> expand_pattern(const std::string& path);

/// All of a file or a pipe, or for "-" of standard input.
/// Throws `Error` if it cannot be read or is longer than `max_file_bytes`.
std::string read_file(const std::string& path);

}  // namespace rt::table::internal
