#include "service/sockets.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <map>

#include "base/failure.hpp"
#include "base/text.hpp"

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

std::string numeric_host(const sockaddr& address) {
  std::array<char, NI_MAXHOST> host{};
  const socklen_t size = address.sa_family == AF_INET6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in);
  ::getnameinfo(&address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

/// A numeric host that this kernel can bind.
std::string resolve(const std::string& host) {
  if (host == all_hosts && !Fd(::socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0))) return "0.0.0.0";
  if (SocketAddress address{}; fill(address, {host})) return host;
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), nullptr, &hints, &found); error != 0) {
    throw Failure(fmt::format("cannot listen on `{}`: {}\n  give --listen an address of this host, or `all`",
                              host, ::gai_strerror(error)));
  }
  std::string numeric = numeric_host(*found->ai_addr);
  ::freeaddrinfo(found);
  return numeric;
}

std::string default_interface() {
  for (const std::string& line : split(try_read_file("/proc/net/route").value_or(""), '\n')) {
    const std::vector<std::string> fields = split(line, '\t');
    if (fields.size() > 1 && fields[1] == "00000000") return fields[0];
  }
  return "";
}

/// Bridges of containers, and tunnels. They may work, but seldom as well as the link under them.
bool looks_virtual(std::string_view name) {
  constexpr std::array prefixes{"docker", "br-",   "veth",    "virbr", "cni", "flannel",
                                "cali",   "vxlan", "overlay", "tun",   "wg",  "tailscale"};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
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

std::string reachable_address(std::string_view recorded, std::string_view head) {
  const Endpoint peer = Endpoint::parse(recorded);
  const Endpoint known = Endpoint::parse(head);
  return peer.is_loopback() && !known.is_loopback() ? Endpoint{known.host, peer.port}.text() : peer.text();
}

std::vector<Interface> interfaces() {
  ifaddrs* all = nullptr;
  if (::getifaddrs(&all) != 0) return {};
  const std::string preferred = default_interface();
  std::multimap<std::tuple<bool, bool, bool, bool>, Interface> ranked;
  for (const ifaddrs* each = all; each != nullptr; each = each->ifa_next) {
    const int family = each->ifa_addr != nullptr ? each->ifa_addr->sa_family : AF_UNSPEC;
    if (family != AF_INET && family != AF_INET6) continue;
    if ((each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP) continue;
    const std::string host = numeric_host(*each->ifa_addr);
    if (host.starts_with("fe80:")) continue;
    ranked.emplace(std::tuple(family == AF_INET6, each->ifa_name != preferred,
                              (each->ifa_flags & IFF_RUNNING) == 0, looks_virtual(each->ifa_name)),
                   Interface{each->ifa_name, host});
  }
  ::freeifaddrs(all);
  std::vector<Interface> found;
  found.reserve(ranked.size());
  for (const auto& [rank, interface] : ranked) found.push_back(interface);
  return found;
}

Dial start_dial(const Endpoint& to, int type) {
  SocketAddress address{};
  if (!fill(address, to)) return {Fd(), EINVAL};
  Dial dial{Fd(::socket(address.any.sa_family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0))};
  const socklen_t size = address.any.sa_family == AF_INET6 ? sizeof address.v6 : sizeof address.v4;
  if (!dial.socket || (::connect(dial.socket.get(), &address.any, size) != 0 && errno != EINPROGRESS))
    dial.error = errno;
  return dial;
}

std::string local_host(const Fd& socket) {
  SocketAddress address{};
  socklen_t size = sizeof address;
  return ::getsockname(socket.get(), &address.any, &size) == 0 ? numeric_host(address.any) : "";
}

Listening listen_on(const Endpoint& asked, std::string_view flag) {
  const Endpoint wanted{resolve(asked.host), asked.port};
  SocketAddress address{};
  if (!fill(address, wanted)) throw Failure(fmt::format("`{}` is not a numeric address", wanted.host));
  Fd socket =
      Fd::checked(::socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot make a socket");
  const int on = 1;
  const int off = 0;
  if (wanted.host == all_hosts) ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  // A fixed port must be free again at once after a stop. With port 0 the option would let two heads that
  // start together be given the same port.
  if (wanted.port != 0) ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  socklen_t size = sizeof address;
  if (::bind(socket.get(), &address.any, size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
      ::getsockname(socket.get(), &address.any, &size) != 0) {
    if (errno == EADDRNOTAVAIL) {
      throw Failure(fmt::format(
          "cannot listen on {}: this host has no such address\n  give --listen one of its own, or `all`",
          wanted.host));
    }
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
