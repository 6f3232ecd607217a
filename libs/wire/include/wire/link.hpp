/// Links between rt's services: Cap'n Proto RPC over TLS, where knowing the token is the identity.
///
///     wire::Identity identity(wire::read_token(home.token_file()));
///     auto link = wire::await(wire::connect(io, identity, address), io.waitScope);
///     auto control = link->peer().castAs<proto::Control>();
#pragma once

#include <capnp/capability.h>
#include <kj/async-io.h>

#include <functional>
#include <string>

#include "base/files.hpp"
#include "base/time.hpp"
#include "wire/common.capnp.h"
#include "wire/token.hpp"
#include "wire/version.hpp"

namespace kj {
class TlsContext;
}

namespace rt::wire {

inline constexpr Duration default_connect_timeout = 10s;

inline kj::Duration to_kj(Duration duration) { return duration.count() * kj::NANOSECONDS; }

/// The key and the self-signed certificate that the token yields. It must outlive its links.
class Identity {
 public:
  explicit Identity(const Token& token);
  ~Identity();
  kj::TlsContext& tls() { return *tls_; }

 private:
  kj::Own<kj::TlsContext> tls_;
};

/// The dialling end of a link. Destroying it closes the link.
class Link {
 public:
  virtual ~Link() noexcept(false) = default;
  /// The bootstrap capability of the other end.
  virtual capnp::Capability::Client peer() = 0;
  /// Resolves when the other end has gone.
  virtual kj::Promise<void> when_lost() = 0;
  /// The numeric hosts of this end and of the other.
  virtual const std::string& local_host() const = 0;
  virtual const std::string& remote_host() const = 0;
};

/// Dials HOST:PORT. The error says whether that was refused, timed out, or met another token or version.
/// It begins "cannot reach `whom` at".
kj::Promise<kj::Own<Link>> connect(kj::AsyncIoContext& io, Identity& identity, const std::string& address,
                                   Duration timeout = default_connect_timeout,
                                   const std::string& whom = "the cluster");

/// Takes a frame of a `FrameSender`, whose bytes last until the promise is done. A failure closes that link.
using FrameHandler = std::function<kj::Promise<void>(std::string_view)>;

/// Offers `bootstrap` to each holder of the token who dials `listener`, until the promise is dropped.
/// Whatever goes wrong on one link closes that link alone.
kj::Promise<void> serve(kj::AsyncIoContext& io, Identity& identity, Fd listener,
                        capnp::Capability::Client bootstrap, FrameHandler on_frame = nullptr);

/// The answer to `Service.hello`.
void introduce(proto::Service::HelloResults::Builder results);

}  // namespace rt::wire
