#include "service/sockets.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>

#include <cerrno>
#include <charconv>
#include <cstring>

#include "base/failure.hpp"

namespace rt::service {
namespace {

union SocketAddress {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

bool fill(SocketAddress& address, const Endpoint& endpoint) {
  address.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(endpoint.port)};
  if (::inet_pton(AF_INET6, endpoint.host.c_str(), &address.v6.sin6_addr) == 1) return true;
  address.v4 = {.sin_family = AF_INET, .sin_port = htons(endpoint.port)};
  return ::inet_pton(AF_INET, endpoint.host.c_str(), &address.v4.sin_addr) == 1;
}

}  // namespace

Endpoint Endpoint::parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  Endpoint endpoint{std::string(host)};
  if (colon != std::string_view::npos && !host.empty() && host.find('/') == std::string_view::npos) {
    const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), endpoint.port);
    if (error == std::errc() && end == text.end()) return endpoint;
  }
  throw Failure(fmt::format("`{}` is not an address; write HOST:PORT, as in 127.0.0.1:7265", text));
}

std::string Endpoint::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool Endpoint::is_loopback() const {
  SocketAddress address{};
  if (!fill(address, *this)) return host == "localhost";
  if (address.any.sa_family == AF_INET6) return IN6_IS_ADDR_LOOPBACK(&address.v6.sin6_addr);
  return ntohl(address.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

Listening listen_on(const Endpoint& wanted, std::string_view flag) {
  SocketAddress address{};
  if (!fill(address, wanted)) throw Failure(fmt::format("`{}` is not a numeric address", wanted.host));
  Fd socket =
      Fd::checked(::socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot make a socket");
  const int on = 1;
  // A fixed port must be free again at once after a stop. With port 0 the option would let two heads that
  // start together be given the same port.
  if (wanted.port != 0) ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  socklen_t size = sizeof address;
  if (::bind(socket.get(), &address.any, size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
      ::getsockname(socket.get(), &address.any, &size) != 0) {
    const char* cause = errno == EADDRINUSE ? "it is already in use" : std::strerror(errno);
    throw Failure(
        fmt::format("cannot listen on port {} of {}: {}\n  choose another with {}, or 0 for any free one",
                    wanted.port, wanted.host, cause, flag));
  }
  // Connections inherit the option, and so do not keep a later head from asking for this port by number.
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const uint16_t port = ntohs(address.any.sa_family == AF_INET6 ? address.v6.sin6_port : address.v4.sin_port);
  return {std::move(socket), {wanted.host, port}};
}

}  // namespace rt::service
