/// Telling one host from another.
#pragma once

#include <string>

namespace rt::service {

/// Equal only for processes that see the same files: it has the boot's id, the host's name and the mount
/// namespace.
std::string host_key();

}  // namespace rt::service
