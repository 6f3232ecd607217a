/// Numeric IP addresses, of either family.
#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <vector>

namespace rt::collective {

/// From HOST:PORT, where an IPv6 host is in brackets.
std::string host_in(const std::string& endpoint);

sockaddr_storage socket_address(const std::string& host, uint16_t port);
uint16_t port_of(const sockaddr_storage& address);

/// Where the members at `all` can reach the one whose node joined by `own`. That is `own`, unless it is
/// loopback and another's is not, as on a head that listens everywhere: then it is the address that leads
/// there.
std::string reachable_host(const std::string& own, const std::vector<std::string>& all);

}  // namespace rt::collective
