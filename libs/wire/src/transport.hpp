/// What both ends of a link agree on.
#pragma once

#include <capnp/message.h>
#include <kj/async-io.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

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

/// A host that loses power closes nothing. The kernel's probes end its idle links in about a minute.
inline void tune(kj::AsyncIoStream& stream) {
  constexpr int idle_seconds = 30;
  constexpr int seconds_between_probes = 10;
  constexpr int probes = 3;
  const auto set = [&](int level, int option, int value) {
    stream.setsockopt(level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, idle_seconds);
  set(IPPROTO_TCP, TCP_KEEPINTVL, seconds_between_probes);
  set(IPPROTO_TCP, TCP_KEEPCNT, probes);
}

}  // namespace rt::wire
