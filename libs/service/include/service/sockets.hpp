/// Listening sockets, bound before their services start so that a taken port fails at once.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/files.hpp"

namespace rt::service {

inline constexpr const char* loopback_host = "127.0.0.1";
/// Stands for every interface, in IPv4 and IPv6.
inline constexpr const char* all_hosts = "::";

/// HOST:PORT, with an IPv6 host in brackets.
struct Endpoint {
  std::string host;
  uint16_t port = 0;

  /// Throws a Failure on anything else.
  static Endpoint parse(std::string_view text);
  std::string text() const;
  /// Judged by the spelling alone.
  bool is_loopback() const;
  bool is_wildcard() const { return host == all_hosts || host == "0.0.0.0"; }
  /// Where a process of this host reaches a socket that is bound here.
  Endpoint for_dialling() const { return {is_wildcard() ? loopback_host : host, port}; }
};

/// Where to dial the HOST:PORT that the control store has recorded, for one who dialled the head at `head`.
/// A loopback host is the head's, which each knows by an address of its own.
std::string reachable_address(std::string_view recorded, std::string_view head);

struct Interface {
  std::string name;
  /// Numeric.
  std::string address;
  auto fields() { return std::tie(name, address); }
};

/// The addresses of this host's interfaces that are up, less loopback and link-local ones. IPv4 comes first.
/// Within a family the interface that has the default route is first, and container bridges and tunnels are
/// last.
std::vector<Interface> interfaces();

struct Dial {
  Fd socket;
  /// The `errno`, if it has failed already.
  int error = 0;
};
/// Starts to connect to a numeric address, without waiting. `type` is SOCK_STREAM or SOCK_DGRAM.
Dial start_dial(const Endpoint& to, int type);
/// The numeric address of this end.
std::string local_host(const Fd& socket);

/// A socket, and the address that it got.
struct Listening {
  Fd socket;
  Endpoint endpoint;
};

/// Binds an address or a name of this host; port 0 takes any free one. A Failure names the port and the
/// `flag` that sets it.
Listening listen_on(const Endpoint& asked, std::string_view flag);

}  // namespace rt::service
