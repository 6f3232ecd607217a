#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "run/flags.hpp"
#include "wire/token.hpp"

namespace rt::cli {

/// Keeps a cluster's nodes in step with what a host discovery script prints, or else with a fixed list, whose
/// hosts are tried again when they fail. The head is on this host.
class Discovery {
 public:
  /// Runs the script once, and throws a Failure if that fails. Later failures are warnings.
  static std::vector<launch::Host> ask_script(const RunFlags& flags, int abandon = -1);

  Discovery(const RunFlags& flags, launch::FleetOptions options, const wire::Token& token,
            const launch::Started& head, const std::vector<launch::Host>& first);
  /// Removes the nodes.
  ~Discovery();

 private:
  /// A host's node, which lives on a thread of its own until it is dismissed.
  struct Guest {
    launch::Host host;
    Pipe dismissal;
    std::thread thread;
    std::atomic<bool> has_ended = false;
    bool is_dismissed = false;
  };

  void follow_script();
  void match(const std::vector<launch::Host>& hosts);
  void keep_node(Guest& guest) const;
  void drain(launch::Agent& agent) const;

  const RunFlags& flags_;
  launch::FleetOptions options_;
  wire::Token token_;
  std::vector<uint16_t> head_ports_;
  std::atomic<bool> is_ending_ = false;
  std::list<Guest> guests_;
  Pipe stop_;
  std::thread thread_;
};

}  // namespace rt::cli
