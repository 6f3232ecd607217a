#pragma once

#include "context.hpp"

#include <string>

namespace rt::table::internal {

/// A file's bytes, unpacked if need be, as UTF-8 with no byte-order mark. Throws `Error` if they are not
/// text.
std::string to_utf8(std::string bytes, Context& context);

}  // namespace rt::table::internal
