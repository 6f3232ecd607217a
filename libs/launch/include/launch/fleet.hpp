/// Making a cluster of several hosts, and adding a host to one that runs.
#pragma once

#include <memory>

#include "launch/agent.hpp"
#include "network/survey.hpp"
#include "service/launch.hpp"

namespace rt::launch {

/// A host, and what its node is to be.
struct Recruit {
  Login login;
  service::NodeSettings node;
};

/// What all nodes of a cluster are started with.
struct FleetOptions {
  /// The content of its file.
  std::string token;
  /// The cluster serves one command, and leaves nothing behind.
  bool is_private = false;
  /// The head's home, if it runs on the launcher's host and is not private.
  std::string own_home;
  /// 0 for any.
  uint16_t head_port = 0;
  uint16_t node_port = 0;
  uint16_t dashboard_port = 0;
  std::vector<std::string> interfaces;
  /// Hosts may be added later, so the head admits them even if all are here for now.
  bool may_grow = true;
  AgentOptions agent;
  /// Takes a line on each step.
  std::function<void(const std::string&)> trace = [](const std::string&) {};
};

/// A node that lives as long as this does, unless it is kept.
struct Member {
  std::unique_ptr<Agent> agent;
  network::Interface interface;
  Started started;
};

/// Runs `work` for each of `names` on a thread of its own. Throws one Failure that has the hosts' failures,
/// of which equal ones appear once.
void on_each_host(const std::vector<std::string>& names, const std::function<void(size_t)>& work);

class Fleet {
 public:
  /// The head is on this host if that is one of them, and else on the first. Nothing is left if it fails.
  Fleet(std::vector<Recruit> recruits, const FleetOptions& options, TimeLimit& limit);
  ~Fleet();

  /// The head's is first.
  const std::vector<Member>& members() const { return members_; }
  /// The head's HOST:PORT, as this host dials it.
  const std::string& address() const { return address_; }
  /// The nodes go on after this process.
  void keep();

 private:
  void log_in(std::vector<Recruit>& recruits, const FleetOptions& options, TimeLimit& limit);

  std::vector<Member> members_;
  std::string address_;
};

/// Starts a node that ends with its agent. The head runs on this host, and has these ports.
Started enlist(Agent& agent, const service::NodeSettings& node, const std::vector<uint16_t>& head_ports,
               const FleetOptions& options, const TimeLimit& limit);

}  // namespace rt::launch
