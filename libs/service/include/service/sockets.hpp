/// Listening sockets, bound before their services start so that a taken port fails at once.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace rt::service {

/// HOST:PORT, with an IPv6 host in brackets.
struct Endpoint {
  std::string host;
  uint16_t port = 0;

  /// Throws a Failure on anything else.
  static Endpoint parse(std::string_view text);
  std::string text() const;
  /// Judged by the spelling alone.
  bool is_loopback() const;
};

/// A socket, and the address that it got.
struct Listening {
  Fd socket;
  Endpoint endpoint;
};

/// Binds a numeric address; port 0 takes any free one. A Failure names the port and the `flag` that sets it.
Listening listen_on(const Endpoint& wanted, std::string_view flag);

}  // namespace rt::service
