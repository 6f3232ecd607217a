/// Several hosts on one machine. Each has its own network, mount and host-name namespaces.
#pragma once

#include <deque>

#include "support/node.hpp"

namespace rt::test {

/// Prints why, if not: the tests that need hosts then skip.
bool may_make_hosts();

/// Its commands run in `folder`, which has the same path on every host and is shared by none. It has decoy
/// interfaces, and on one of them the same private address as every other host.
class Host {
 public:
  Host(const Sandbox& box, const std::string& name, int number, pid_t hub, const std::string& link);

  std::string ipv4() const { return "10.77.0." + std::to_string(number_); }
  std::string ipv6() const { return "fd77::" + std::to_string(number_); }
  const std::string& folder() const { return folder_; }
  /// A file in its folder, as the test sees it.
  std::string file(const std::string& name) const { return access_.root + folder_ + "/" + name; }
  /// Throws a Failure unless the script succeeds.
  void shell(const std::string& script) const;
  /// The command line that runs `argv` there.
  Words command(const Words& argv) const { return joined(access_.launcher, argv); }
  /// Pulls or restores its cable at the hub's end, so that nothing tells the host.
  void set_plugged(bool is_plugged) const;

  /// Copies the head's token here, and gives the flags with which to join at `address`.
  Words prepare_to_join(const Host& head, const std::string& address) const;

  const Node& node() const { return node_; }

 private:
  int number_;
  pid_t hub_;
  std::string folder_;
  Process keeper_;
  HostAccess access_;
  Node node_;
};

/// Hosts on one bridge, which is in a namespace too, so the machine's own network is left alone.
class Network : public Sandbox {
 public:
  Network();
  /// `link` names its one interface that leads to the others.
  const Host& add_host(const std::string& name, const std::string& link = "eth0");

 private:
  Process hub_;
  std::deque<Host> hosts_;
};

}  // namespace rt::test
