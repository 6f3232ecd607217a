/// Where a buffer is.
#pragma once

#include <cstddef>

namespace rt::collective::device {

inline constexpr int on_host = -1;

/// The ordinal of the device that holds these bytes, or `on_host`. It loads nothing: a process that has not
/// loaded the driver has no device memory. Throws a Failure if they run past the device's memory.
int locate(const void* data, size_t bytes);

}  // namespace rt::collective::device
