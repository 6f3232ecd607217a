/// What both ends of a link agree on.
#pragma once

#include <capnp/message.h>

#include "base/limits.hpp"

namespace rt::wire {

/// The name in every certificate. It says nothing: the key is the identity.
inline constexpr const char* certificate_name = "rt";

/// The largest message holds a job's library, and a service that passes it on reads it more than once.
inline constexpr uint64_t max_bytes_read_from_a_message = 4 * limits::library_bytes;

inline capnp::ReaderOptions reader_options() {
  capnp::ReaderOptions options;
  options.traversalLimitInWords = max_bytes_read_from_a_message / sizeof(capnp::word);
  return options;
}

}  // namespace rt::wire
