#pragma once

#include <list>

#include "support/checks.hpp"
#include "support/hosts.hpp"

namespace rt::test {

/// Prints why, if not.
bool may_use_ssh();
bool has_torch();

/// A login host, and the hosts `a` and `b` with an sshd each. All know each other's names, and the login
/// host's user has a key for the others. Each host's folder is its user's home.
struct Site : Network {
  explicit Site(const std::string& link_of_b = "eth0");

  /// `rt` on the login host.
  Result launch(const Words& arguments, const Environment& environment = {},
                Duration timeout = patience) const;
  /// Drops what comes to `host` and matches an nftables rule, such as "tcp dport 7266".
  static void block(const Host& host, const std::string& match);
  /// The names of the processes that are left, other than the hosts' own.
  Words strays() const;
  /// All of rt has gone from every host, and has left no temporary file.
  void check_clean() const;

  const Host& login;
  const Host& a;
  const Host& b;
  std::list<Process> servers;
};

/// The rows of `rt list nodes` that are not dead.
Json::Array live_nodes(const Node& asked);

}  // namespace rt::test
