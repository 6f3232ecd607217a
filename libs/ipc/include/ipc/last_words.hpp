/// What a worker leaves for its raylet when it ends abnormally.
#pragma once

#include <string>
#include <string_view>

namespace rt::ipc {

/// Starts each frame of a backtrace, and is followed by a mangled name, since a signal handler cannot
/// demangle.
inline constexpr std::string_view frame_prefix = "\n    at ";

/// Demangles the frames and leaves all else.
std::string readable_trace(std::string_view text);

}  // namespace rt::ipc
