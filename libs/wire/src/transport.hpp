/// What both ends of a link agree on.
#pragma once

#include <capnp/message.h>
#include <kj/async-io.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <memory>

#include "base/limits.hpp"
#include "wire/link.hpp"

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

/// Comes before the handshake of a link for frames. No TLS record begins with it.
inline constexpr kj::byte frames_mark = 'F';
enum class Carrying : bool { calls, frames };

/// What becomes known while dialling.
struct Route {
  /// What the address stands for, if it has a name in it.
  std::string resolved;
  std::string local_host;
  std::string remote_host;
};

/// Connects and shakes hands.
kj::Promise<kj::Own<kj::AsyncIoStream>> dial(kj::AsyncIoContext& io, Identity& identity,
                                             const std::string& address, Carrying carrying,
                                             const std::shared_ptr<Route>& route);
/// Gives a dialling its timeout, and its failures their wording.
kj::Promise<void> in_time(kj::AsyncIoContext& io, kj::Promise<void> dialling, Duration timeout,
                          const std::string& whom_at, const std::shared_ptr<Route>& route);

kj::Promise<void> receive_frames(kj::Own<kj::AsyncIoStream> stream, FrameHandler on_frame);

}  // namespace rt::wire
