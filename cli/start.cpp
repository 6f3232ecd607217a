#include <unistd.h>

#include <memory>

#include "commands.hpp"
#include "service/install.hpp"
#include "service/sockets.hpp"
#include "support/cluster_flags.hpp"
#include "support/head.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

constexpr uint16_t default_port = 7265;
constexpr uint16_t default_dashboard_port = 8265;
constexpr const char* loopback = "127.0.0.1";

struct StartOptions {
  bool head = false;
  bool block = false;
  std::string address;
  std::string listen = loopback;
  uint16_t port = default_port;
  std::optional<uint16_t> dashboard_port;
  ClusterFlags cluster;
};

service::Settings settings_for(const StartOptions& options) {
  if (!options.address.empty()) {
    throw Failure(
        "this release of rt runs one node, so none can join with --address\n  use `rt start --head`");
  }
  if (!options.head) throw UsageError("`rt start` needs --head");
  const service::Endpoint head{options.listen == "localhost" ? loopback : options.listen, options.port};
  if (!head.is_loopback()) {
    throw Failure(
        "this release of rt runs one node, so --listen takes only a loopback address\n  leave it out");
  }
  const uint16_t dashboard_port =
      options.dashboard_port.value_or(options.port == 0 ? 0 : default_dashboard_port);
  return {.home = service::Home::from_environment().path(),
          .address = head.text(),
          .dashboard_address = service::Endpoint{loopback, dashboard_port}.text(),
          .node = options.cluster.node};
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
  if (options.block) become_supervisor(settings);
  StartingHead(settings).wait_until_ready();
  const service::Home home(settings.home);
  const std::optional<service::ClusterInfo> info = service::find_cluster(home);
  if (!info)
    throw Failure("the head stopped as soon as it had started\n  see the logs in " + home.log_folder());
  print(service::ready_message(home, *info));
  return 0;
}

}  // namespace

void add_start(Command rt) {
  const auto options = std::make_shared<StartOptions>();
  Command command =
      rt.subcommand("start", "Start a cluster on this machine",
                    "rt start --head\nrt start --head --port 0 --num-cpus 4 --resources licence=2");
  command.flag("--head", "Start the head of a new cluster", options->head)
      .option("--address", "HOST:PORT", "Join a head (not in this release, which runs one node)",
              options->address)
      .option("--listen", "ADDRESS", "The loopback address to listen on (default: 127.0.0.1)",
              options->listen)
      .option(
          "--port", "PORT", "The head's port; 0 picks free ports for all (default: 7265)",
          [options](const std::string& text) { options->port = read_count(text, "--port", 0, UINT16_MAX); })
      .option("--dashboard-port", "PORT", "The dashboard's port (default: 8265)",
              [options](const std::string& text) {
                options->dashboard_port = read_count(text, "--dashboard-port", 0, UINT16_MAX);
              })
      .flag("--block", "Stay in the foreground until stopped", options->block);
  add_cluster_flags(command, options->cluster);
  command.run([options] { return start(*options); });
}

}  // namespace rt::cli
