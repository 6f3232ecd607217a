/// Choosing, for each of several hosts, an address at which all the others reach it.
#pragma once

#include <functional>

#include "network/probe.hpp"

namespace rt::network {

/// A host, and what listens there.
struct Site {
  std::string name;
  Presence presence;
  /// All of them must be reached. There is at least one.
  std::vector<uint16_t> ports;
  std::string greeting;
};

/// Has each site `probe` its list, all at the same time.
using Prober = std::function<std::vector<std::vector<Reach>>(const std::vector<std::vector<Target>>&)>;

/// In a larger cluster, each host is tried against the first and against this many others.
inline constexpr size_t max_probed_peers = 32;

/// The interface for each site. The first site and the others try all of each other's addresses, and then the
/// pairs try the chosen ones. Throws a Failure that says who cannot reach whom, where, and why.
std::vector<Interface> survey(const std::vector<Site>& sites, const Prober& prober);

/// The interfaces of `to` that are worth a try. An address that both have, as Docker's often is, leads home.
std::vector<Interface> ways(const Presence& from, const Presence& to);

/// The address at which this host reaches all the site's ports. Throws a Failure, which calls this host
/// `name`.
std::string reach_from_here(const std::string& name, const Site& site, Duration timeout);

}  // namespace rt::network
