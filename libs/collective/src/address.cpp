#include "address.hpp"

#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/failure.hpp"
#include "base/files.hpp"

namespace rt::collective {
namespace {

bool is_loopback(const std::string& host) { return host.starts_with("127.") || host == "::1"; }

}  // namespace

std::string host_in(const std::string& endpoint) {
  std::string host = endpoint.substr(0, endpoint.rfind(':'));
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  return host;
}

sockaddr_storage socket_address(const std::string& host, uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found))
    throw Failure("cannot use the address " + host + ": " + ::gai_strerror(error));
  sockaddr_storage address{};
  std::memcpy(&address, found->ai_addr, found->ai_addrlen);
  ::freeaddrinfo(found);
  return address;
}

uint16_t port_of(const sockaddr_storage& address) {
  return ntohs(address.ss_family == AF_INET ? reinterpret_cast<const sockaddr_in&>(address).sin_port
                                            : reinterpret_cast<const sockaddr_in6&>(address).sin6_port);
}

std::string reachable_host(const std::string& own, const std::vector<std::string>& all) {
  const auto far = std::ranges::find_if_not(all, is_loopback);
  if (!is_loopback(own) || far == all.end()) return own;
  // Connecting a datagram socket sends nothing: it only asks the kernel for a route.
  sockaddr_storage address = socket_address(*far, 1);
  auto* plain = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const Fd probe =
      Fd::checked(::socket(address.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0), "cannot open a socket");
  std::array<char, NI_MAXHOST> host{};
  if (::connect(probe.get(), plain, size) != 0 || ::getsockname(probe.get(), plain, &size) != 0 ||
      ::getnameinfo(plain, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
    fail_with_errno("this node has no route to the member at " + *far);
  }
  return host.data();
}

}  // namespace rt::collective
