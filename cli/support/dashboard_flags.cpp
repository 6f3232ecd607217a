#include "support/dashboard_flags.hpp"

#include <algorithm>

#include "service/sockets.hpp"
#include "support/cluster_flags.hpp"

namespace rt::cli {
namespace {

bool is_host_name(const std::string& name) {
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
  };
  const bool is_ipv6 = std::ranges::count(name, ':') > 1 &&
                       name.find_first_not_of("0123456789abcdefABCDEF:.") == std::string::npos;
  return is_ipv6 || (!name.empty() && std::ranges::all_of(name, is_allowed));
}

}  // namespace

bool DashboardFlags::are_given() const {
  return is_insecure || !settings.certificate_file.empty() || !settings.key_file.empty() ||
         !settings.names.empty();
}

std::string DashboardFlags::host_to_bind(const std::string& host) const {
  const bool is_secure = !settings.key_file.empty();
  if (is_secure == settings.certificate_file.empty())
    throw UsageError("--dashboard-cert and --dashboard-key go together");
  if (is_secure && is_insecure)
    throw UsageError("--dashboard-insecure is for a dashboard with no certificate");
  if (!std::ranges::all_of(settings.names, is_host_name))
    throw UsageError("--dashboard-name needs a host's name or address, with no scheme or port");
  return is_secure || is_insecure || service::Endpoint{host}.is_loopback() ? host : service::loopback_host;
}

void add_dashboard_flags(Command command, DashboardFlags& flags) {
  using Text = const std::string&;
  service::DashboardSettings& settings = flags.settings;
  command
      .option("--dashboard-cert", "FILE", "Serve the dashboard over HTTPS, and wherever --listen says (PEM)",
              [&settings](Text text) { settings.certificate_file = read_path(text, "--dashboard-cert"); })
      .option("--dashboard-key", "FILE", "That certificate's private key (PEM)",
              [&settings](Text text) { settings.key_file = read_path(text, "--dashboard-key"); })
      .flag("--dashboard-insecure", "Serve it wherever --listen says, though its traffic is not encrypted",
            flags.is_insecure)
      .repeated("--dashboard-name", "NAME", "Another name by which clients know the dashboard's host",
                settings.names);
}

}  // namespace rt::cli
