/// The flags of `rt start --head` that let the dashboard leave loopback.
#pragma once

#include "service/launch.hpp"
#include "support/command.hpp"

namespace rt::cli {

struct DashboardFlags {
  service::DashboardSettings settings;
  bool is_insecure = false;

  bool are_given() const;
  /// For a head whose other ports are bound to `host`. Throws a UsageError if the flags make no sense
  /// together.
  std::string host_to_bind(const std::string& host) const;
};

void add_dashboard_flags(Command command, DashboardFlags& flags);

}  // namespace rt::cli
