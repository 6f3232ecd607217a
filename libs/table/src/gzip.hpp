#pragma once

#include <string>
#include <string_view>

namespace rt::table::internal {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

/// What `bytes` hold. Throws `Error` if they are damaged or cut short, or hold more than `max_file_bytes`.
std::string gunzip(std::string_view bytes, std::string_view source);

}  // namespace rt::table::internal
