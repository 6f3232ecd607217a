#pragma once

#include <cstdint>

namespace rt::wire {

/// Raised when two releases can no longer talk to each other.
inline constexpr uint32_t protocol_version = 3;

}  // namespace rt::wire
