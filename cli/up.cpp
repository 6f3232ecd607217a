#include <fmt/core.h>

#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "launch/slurm.hpp"
#include "support/autoscaler_flags.hpp"
#include "support/head.hpp"
#include "support/hosts_record.hpp"
#include "support/joined_home.hpp"
#include "support/output.hpp"
#include "support/table.hpp"
#include "wire/token.hpp"

namespace rt::cli {
namespace {

struct UpOptions {
  HostFlags hosts;
  ClusterFlags cluster;
  AutoscalerFlags scaling;
  std::optional<uint16_t> dashboard_port;
  bool as_json = false;
};

void expect_no_cluster(const service::Home& home) {
  const std::optional<HostsRecord> record = HostsRecord::read(home);
  if (record && record->has_expired()) HostsRecord::erase(home);
  if (HostsRecord::exists(home) || service::lock_holder(home))
    throw Failure(fmt::format(
        "{} has a cluster already\n  remove it with `rt down`, or give the new one another RT_HOME",
        home.path()));
}

void print_summary(const UpOptions& options, const std::string& address, const Json::Array& nodes,
                   const std::string& news) {
  if (options.as_json) return print_json(Json::object().set("address", address).set("nodes", nodes));
  print(
      fmt::format("{}\n{}\n"
                  "Submit a job:  rt submit job.cpp\n"
                  "See its state: rt status, or rt dashboard\n"
                  "Remove it:     rt down\n",
                  news, nodes.empty() ? "" : "\n" + format_table(nodes)));
}

void start_hosts(const UpOptions& options, const service::Home& home, launch::FleetOptions fleet_options) {
  launch::TimeLimit limit{options.hosts.start_timeout};
  std::vector<launch::Recruit> recruits;
  for (launch::Login& login : options.hosts.logins())
    recruits.push_back({std::move(login), options.cluster.node});
  home.create();
  wire::ensure_token(home.token_file());
  fleet_options.token = read_file(home.token_file());
  fleet_options.own_home = home.path();
  launch::Fleet fleet(std::move(recruits), fleet_options, limit);

  HostsRecord record{
      fleet.address(), {}, options.hosts.ssh, options.hosts.uses_slurm ? launch::own_slurm_job() : ""};
  Json::Array rows;
  for (const launch::Member& member : fleet.members()) {
    const std::string& name = member.agent->login().name;
    const auto listed = std::ranges::find(options.hosts.hosts, name, &launch::Host::name);
    record.nodes.push_back(
        {listed != options.hosts.hosts.end() ? *listed : launch::Host{name}, member.started.home});
    rows.push_back(
        Json::object()
            .set("node", name)
            .set("address", service::Endpoint{member.interface.address, member.started.node_port}.text())
            .set("interface", member.interface.name)
            .set("home", member.started.home));
  }
  // Written first, so that whatever is kept can be removed.
  record.write(home);
  fleet.keep();
  remember_role({.home = home.path()});
  print_summary(options, fleet.address(), rows,
                fmt::format("The cluster is up, with {}. Its head is {}, at {}.",
                            counted(rows.size(), "node"), record.nodes[0].host.name(), fleet.address()));
}

int up(const UpOptions& options) {
  const service::Home home = service::Home::from_environment();
  const bool scales = options.scaling.is_wanted(options.hosts);
  if (!scales && options.hosts.hosts.empty() && !options.hosts.uses_slurm)
    throw UsageError("say where the nodes are, with -H, --hostfile, --slurm or --script");
  expect_no_cluster(home);
  launch::FleetOptions ports = options.hosts.fleet_options();
  ports.head_port = options.hosts.port.value_or(default_port);
  ports.dashboard_port = options.dashboard_port.value_or(ports.head_port == 0 ? 0 : default_dashboard_port);
  if (!scales) {
    start_hosts(options, home, ports);
    return 0;
  }
  const std::string news = start_autoscaling_head(options.scaling, options.hosts, options.cluster, ports);
  const std::string address = expect_head(home).address;
  print_summary(options, address, {}, fmt::format("The head is running here, at {}. {}", address, news));
  return 0;
}

}  // namespace

void add_up(Command rt) {
  const auto options = std::make_shared<UpOptions>();
  Command command =
      rt.subcommand("up", "Start a cluster on other hosts, over ssh or through Slurm",
                    "rt up -H a,b\nrt up --slurm    # inside an allocation\n"
                    "rt up --slurm --max-nodes 8 --num-cpus 32 --time-limit 4h -- --partition=gpu");
  add_host_flags(command, options->hosts);
  command
      .option("--dashboard-port", "PORT", "The dashboard's port (default: 8265)",
              port_into(options->dashboard_port, "--dashboard-port"))
      .flag("--json", "Print a JSON object", options->as_json);
  add_autoscaler_flags(command, options->scaling);
  add_cluster_flags(command, options->cluster);
  command.run([options] { return up(*options); });
}

}  // namespace rt::cli
