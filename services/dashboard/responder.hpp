/// Answers on their way out: the headers that all carry, and the errors for what is not sound HTTP.
#pragma once

#include <kj/compat/http.h>

#include "base/time.hpp"
#include "routes/http.hpp"

namespace rt::dashboard {

/// How long a client may take to send or to take this much.
kj::Duration time_to_transfer(size_t bytes);

class Responder final : public kj::HttpServerErrorHandler {
 public:
  using Out = kj::HttpService::Response;

  Responder(kj::Timer& timer, const kj::HttpHeaderTable& table) : timer_(timer), table_(table) {}

  /// The promise breaks if the client is too slow.
  kj::Promise<void> send(routes::Response response, Out& out);

  /// KJ closes the connection after either of these.
  kj::Promise<void> handleClientProtocolError(kj::HttpHeaders::ProtocolError error, Out& out) override;
  kj::Promise<void> handleApplicationError(kj::Exception error, kj::Maybe<Out&> out) override;

 private:
  kj::Timer& timer_;
  const kj::HttpHeaderTable& table_;
};

}  // namespace rt::dashboard
