#include "support/autoscaler_flags.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "launch/slurm.hpp"
#include "service/lifecycle.hpp"
#include "support/joined_home.hpp"

namespace rt::cli {
namespace {

/// A request that Slurm would never grant is best refused now, to the user's face.
void try_request(const launch::AutoscalerSettings& settings) {
  std::vector<std::string> argv =
      launch::request_command("rt-test", settings.node.flags, settings.time_limit, settings.srun_flags);
  argv.insert(argv.end(), {"--test-only", "true"});
  try {
    launch::output_of(argv, settings.start_timeout);
  } catch (const Failure& failure) {
    throw Failure(fmt::format("Slurm would not grant such a node: {}\n  it was asked with `{}`",
                              failure.what(), join(argv, " ")));
  }
}

}  // namespace

bool AutoscalerFlags::is_wanted(const HostFlags& hosts) const {
  const bool has_script = !settings.script.empty();
  if (has_script && (hosts.uses_slurm || !hosts.hosts.empty()))
    throw UsageError("--script takes the place of hosts and of --slurm");
  if (!settings.srun_flags.empty() && !hosts.uses_slurm)
    throw UsageError("the words after `--` are for `srun`, and need --slurm");
  const bool is_outside = hosts.uses_slurm && hosts.hosts.empty() && launch::own_slurm_job().empty();
  if (!has_script && !is_outside) {
    if (given.empty() && settings.srun_flags.empty()) return false;
    throw UsageError(
        fmt::format("{} is for an autoscaler, which needs --script, or --slurm outside an allocation",
                    given.empty() ? "what follows `--`" : given[0]));
  }
  if (settings.policy.max_nodes == 0)
    throw UsageError(
        fmt::format("{}an autoscaler asks for nodes: say how many it may have, with --max-nodes N",
                    is_outside ? "outside a Slurm allocation " : ""));
  if (settings.policy.min_nodes > settings.policy.max_nodes)
    throw UsageError("--min-nodes is more than --max-nodes");
  return true;
}

void add_autoscaler_flags(Command command, AutoscalerFlags& flags) {
  using Text = const std::string&;
  const auto add = [&](Text name, Text value_name, Text help, const std::function<void(Text, Text)>& read) {
    command.option(name, value_name, help, [&flags, name, read](Text text) {
      read(text, name);
      flags.given.push_back(name);
    });
  };
  launch::AutoscalerSettings& settings = flags.settings;
  add("--script", "FILE", "Get machines from `FILE start NAME`, and return them with `FILE stop NAME`",
      [&settings](Text text, Text flag) { settings.script = read_script(text, flag); });
  add("--max-nodes", "N", "Add up to this many nodes while work waits", [&settings](Text text, Text flag) {
    settings.policy.max_nodes = read_count(text, flag, 1, launch::max_hosts);
  });
  add("--min-nodes", "N", "Keep this many, even if they are idle (default: 0)",
      [&settings](Text text, Text flag) {
        settings.policy.min_nodes = read_count(text, flag, 0, launch::max_hosts);
      });
  add("--idle-timeout", "SECONDS", "Give back a node that is idle for this long (default: 60)",
      [&settings](Text text, Text flag) { settings.policy.idle_timeout = read_duration(text, flag); });
  add("--time-limit", "SECONDS", "How long a node may be held, as in 4h (default: the partition's)",
      [&settings](Text text, Text flag) { settings.time_limit = read_duration(text, flag); });
  add("--drain-before", "SECONDS", "Start to drain a node this long before its limit (default: 5min)",
      [&settings](Text text, Text flag) { settings.policy.drain_before = read_duration(text, flag); });
  add("--head-cpus", "N", "The CPUs that an autoscaler's head offers (default: 0)",
      [&flags](Text text, Text flag) { flags.head_cpus = to_amount(read_number(text, flag), flag); });
  command.trailing("[-- SRUN FLAGS...]", settings.srun_flags);
}

std::string start_autoscaling_head(const AutoscalerFlags& flags, const HostFlags& hosts,
                                   const ClusterFlags& nodes, const launch::FleetOptions& ports) {
  launch::AutoscalerSettings settings = flags.settings;
  settings.node = nodes.node;
  settings.start_timeout = hosts.start_timeout;
  settings.ssh = hosts.ssh;
  settings.interfaces = hosts.interfaces;
  settings.node_port = ports.node_port;
  settings.may_copy = hosts.may_copy;
  const Bundle each = settings.promise().total;
  if (settings.script.empty()) try_request(settings);

  const auto node_port = static_cast<uint16_t>(
      ports.node_port != 0 || ports.head_port == 0 ? ports.node_port : ports.head_port + 1);
  service::Settings head{
      .home = service::Home::from_environment().path(),
      .address = service::Endpoint{service::all_hosts, ports.head_port}.text(),
      .dashboard_address = service::Endpoint{service::loopback_host, ports.dashboard_port}.text(),
      .node = nodes.node,
      .raylet_address = service::Endpoint{service::all_hosts, node_port}.text(),
      .autoscaler = settings.write()};
  head.node.flags = {.cpus = flags.head_cpus, .gpus = 0, .system_cpus = 0};
  service::StartingNode(head).wait_until_ready();
  remember_role(head);
  return fmt::format("While work waits, it asks {} for up to {} with {}.",
                     settings.script.empty() ? "Slurm" : settings.script,
                     counted(settings.policy.max_nodes, "node"), describe(each));
}

}  // namespace rt::cli
