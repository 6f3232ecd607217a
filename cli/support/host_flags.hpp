/// The flags that say which hosts to use, and how to get there: of `rt up`, `rt run` and `rt doctor`.
#pragma once

#include "launch/fleet.hpp"
#include "support/command.hpp"

namespace rt::cli {

struct HostFlags {
  std::vector<launch::Host> hosts;
  bool uses_slurm = false;
  launch::SshOptions ssh;
  std::vector<std::string> interfaces;
  Duration start_timeout = 30s;
  bool has_start_timeout = false;
  std::optional<uint16_t> port;
  std::optional<uint16_t> node_port;
  bool may_copy = true;
  bool is_verbose = false;

  /// Of the hosts, or else of the nodes of the Slurm allocation.
  std::vector<launch::Login> logins() const;
  /// All that these flags settle.
  launch::FleetOptions fleet_options() const;
};

void add_host_flags(Command command, HostFlags& flags);

Command::Reader port_into(std::optional<uint16_t>& port, const char* flag);

/// An executable file, by its absolute path. A name with no slash is looked for here, and then in PATH.
std::string read_script(const std::string& text, const std::string& flag);

}  // namespace rt::cli
