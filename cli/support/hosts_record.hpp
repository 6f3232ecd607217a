#pragma once

#include <optional>

#include "launch/login.hpp"
#include "service/home.hpp"

namespace rt::cli {

/// RT_HOME/hosts.json: what `rt up` has started, for the commands that follow and for `rt down`.
struct HostsRecord {
  struct Entry {
    launch::Host host;
    /// Its node's.
    std::string home;
  };

  /// The head's, as this host dials it.
  std::string address;
  /// The head's is first.
  std::vector<Entry> nodes;
  launch::SshOptions ssh;
  /// Empty unless the nodes are in a Slurm allocation.
  std::string slurm_job;

  static bool exists(const service::Home& home);
  /// Throws a Failure if it is damaged, or of a newer release.
  static std::optional<HostsRecord> read(const service::Home& home);
  void write(const service::Home& home) const;
  static void erase(const service::Home& home);

  launch::Login login_to(const Entry& node) const;
  /// Its Slurm job has ended, and all its nodes with it.
  bool has_expired() const;
};

}  // namespace rt::cli
