#include <unistd.h>

#include <memory>

#include "commands.hpp"
#include "service/install.hpp"
#include "service/lifecycle.hpp"
#include "service/sockets.hpp"
#include "service/terminal_text.hpp"
#include "support/cluster_flags.hpp"
#include "support/dashboard_flags.hpp"
#include "support/head.hpp"
#include "support/host_flags.hpp"
#include "support/joined_home.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

constexpr size_t max_node_name_bytes = 255;

struct StartOptions {
  bool head = false;
  bool block = false;
  std::optional<service::Endpoint> address;
  std::string token_file;
  std::string listen;
  std::optional<uint16_t> port;
  std::optional<uint16_t> node_port;
  std::optional<uint16_t> dashboard_port;
  std::optional<uint32_t> max_running_jobs;
  DashboardFlags dashboard;
  ClusterFlags cluster;
};

std::string host_to_bind(const StartOptions& options) {
  const std::string& listen = options.listen;
  if (listen == "all" || (listen.empty() && options.address && !options.address->is_loopback()))
    return service::all_hosts;
  // The head dials back to the address that this node's link comes from.
  if (listen.empty() && options.address && options.address->host == "::1") return "::1";
  if (listen.empty() || listen == "localhost") return service::loopback_host;
  return listen.starts_with('[') && listen.ends_with(']') ? listen.substr(1, listen.size() - 2) : listen;
}

void set_head_ports(service::Settings& settings, const StartOptions& options) {
  if (!options.token_file.empty())
    throw UsageError("--token-file is for a node that joins; a head has its own token");
  const std::string host = host_to_bind(options);
  const uint16_t port = options.port.value_or(default_port);
  const auto next_port = static_cast<uint16_t>(port == 0 ? 0 : port + 1);
  settings.address = service::Endpoint{host, port}.text();
  settings.raylet_address = service::Endpoint{host, options.node_port.value_or(next_port)}.text();
  settings.dashboard_address =
      service::Endpoint{options.dashboard.host_to_bind(host),
                        options.dashboard_port.value_or(port == 0 ? 0 : default_dashboard_port)}
          .text();
  settings.dashboard = options.dashboard.settings;
  settings.max_running_jobs = options.max_running_jobs.value_or(0);
}

void set_head_to_join(service::Settings& settings, const service::Endpoint& head,
                      const StartOptions& options) {
  if (options.dashboard_port) throw UsageError("--dashboard-port is for a head");
  if (options.dashboard.are_given()) throw UsageError("the dashboard's flags are for a head");
  if (options.max_running_jobs) throw UsageError("--max-running-jobs is for a head");
  if (options.node_port) throw UsageError("--node-port is for a head; a node that joins has only --port");
  settings.joins = true;
  settings.address = head.text();
  settings.raylet_address = service::Endpoint{host_to_bind(options), options.port.value_or(0)}.text();
  settings.token_file = options.token_file;
}

service::Settings settings_for(const StartOptions& options) {
  if (options.head == options.address.has_value())
    throw UsageError("`rt start` needs --head or --address, and not both");
  service::Settings settings{.home = service::Home::from_environment().path(), .node = options.cluster.node};
  options.address ? set_head_to_join(settings, *options.address, options) : set_head_ports(settings, options);
  return settings;
}

std::string read_node_name(const std::string& text) {
  if (text.empty() || text.size() > max_node_name_bytes || service::printable(text) != text)
    throw Failure("--node-name needs 1 to " + std::to_string(max_node_name_bytes) + " printable characters");
  return text;
}

/// The pid stays the same, so whoever started the command can signal the supervisor and wait for it.
[[noreturn]] void become_supervisor(const service::Settings& settings) {
  std::vector<std::string> arguments = service::to_arguments(settings);
  arguments.insert(arguments.begin(), {service::Install::of_this_program().service("supervisor"), "--block"});
  std::vector<char*> argv(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
  ::execv(argv[0], argv.data());
  fail_with_errno("cannot run " + arguments[0]);
}

int start(const StartOptions& options) {
  const service::Settings settings = settings_for(options);
  const service::Home home(settings.home);
  if (options.block) {
    if (!service::lock_holder(home)) remember_role(settings);
    become_supervisor(settings);
  }
  service::StartingNode(settings).wait_until_ready();
  remember_role(settings);
  const std::optional<service::ClusterInfo> info = service::find_cluster(home);
  if (!info)
    throw Failure("the node stopped as soon as it had started\n  see the logs in " + home.log_folder());
  print(service::ready_message(home, *info));
  return 0;
}

}  // namespace

void add_start(Command rt) {
  const auto options = std::make_shared<StartOptions>();
  Command command =
      rt.subcommand("start", "Start a cluster on this machine, or join one",
                    "rt start --head\nrt start --head --listen all --num-cpus 4 --resources licence=2\n"
                    "rt start --address 10.0.0.1:7265 --token-file rt-token");
  using Text = const std::string&;
  command.flag("--head", "Start the head of a new cluster", options->head)
      .option("--address", "HOST:PORT", "Join the head at this address",
              [options](Text text) { options->address = service::Endpoint::parse(text); })
      .option("--token-file", "FILE", "A copy of the head's token (default: RT_HOME/token)",
              [options](Text text) { options->token_file = read_path(text, "--token-file"); })
      .option("--node-name", "NAME", "The node's name (default: the host's)",
              [options](Text text) { options->cluster.node.name = read_node_name(text); })
      .option("--listen", "ADDRESS|all", "Admit other hosts (default: only when joining a remote head)",
              options->listen)
      .option("--port", "PORT",
              "The head's port (default: 7265), or a joining node's; 0 picks free ports for all",
              port_into(options->port, "--port"))
      .option("--node-port", "PORT", "The port of the head's own node (default: the head's port + 1)",
              port_into(options->node_port, "--node-port"))
      .option("--dashboard-port", "PORT", "The dashboard's port (default: 8265)",
              port_into(options->dashboard_port, "--dashboard-port"))
      .option("--max-running-jobs", "N", "Further jobs wait in a queue (default: no limit)",
              [options](Text text) {
                options->max_running_jobs = read_count(text, "--max-running-jobs", 1, UINT32_MAX);
              })
      .flag("--block", "Stay in the foreground until stopped", options->block);
  add_dashboard_flags(command, options->dashboard);
  add_cluster_flags(command, options->cluster);
  command.run([options] { return start(*options); });
}

}  // namespace rt::cli
