#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "launch/slurm.hpp"
#include "run/discovery.hpp"
#include "run/rank_files.hpp"
#include "service/install.hpp"
#include "service/process.hpp"
#include "support/head.hpp"
#include "support/head_client.hpp"
#include "support/output.hpp"
#include "support/run_job.hpp"
#include "wire/errors.hpp"

namespace rt::cli {
namespace {

/// What ssh exits with when it loses its host.
constexpr int lost_status = 255;

/// As torchrun does, a Python file is given to the interpreter.
std::vector<std::string> command_of(const RunFlags& flags) {
  std::vector<std::string> words = flags.command;
  if (flags.is_module) words.insert(words.begin(), "-m");
  const char* chosen = std::getenv("PYTHON_EXEC");
  const bool runs_itself = words[0].find('/') != std::string::npos && ::access(words[0].c_str(), X_OK) == 0;
  if (flags.is_module || (words[0].ends_with(".py") && !flags.is_not_python && !runs_itself))
    words.insert(words.begin(), chosen != nullptr ? chosen : "python3");
  return words;
}

/// Those that configure the ranks' libraries go to every host, and so does one that --env names without a
/// value.
std::vector<std::string> variables_of(const RunFlags& flags) {
  std::vector<std::string> variables;
  for (const std::string& entry : service::current_environment()) {
    const auto has = [&](const char* start) { return entry.starts_with(start); };
    if (std::ranges::any_of(std::array{"NCCL_", "GLOO_", "HOROVOD_", "TORCH_", "OMP_NUM_THREADS="}, has))
      variables.push_back(entry);
  }
  for (const std::string& given : flags.job.variables) {
    const char* own = std::getenv(given.c_str());
    if (given.find('=') == std::string::npos && own == nullptr)
      throw UsageError(fmt::format("--env {} passes on a variable that is not set here", given));
    variables.push_back(given.find('=') != std::string::npos ? given : given + "=" + own);
  }
  return variables;
}

/// All but where it runs.
JobRequest request_for(const RunFlags& flags) {
  JobRequest job{.path = service::Install::of_this_program().library_folder() + "/run.so",
                 .name = "run " + std::filesystem::path(flags.command[0]).filename().string(),
                 .program = "rt run",
                 .flags = flags.job};
  job.flags.variables = variables_of(flags);
  job.flags.check();
  const auto add = [&](const char* name, const auto& value) {
    job.arguments.push_back(fmt::format("{}={}", name, value));
  };
  for (const std::string& word : command_of(flags)) add("word", word);
  add("run_id", network::new_greeting());
  job.arguments.insert(job.arguments.end(), flags.settings.begin(), flags.settings.end());
  add("min_ranks", flags.min_ranks > 0 ? flags.min_ranks : flags.ranks);
  add("max_ranks", flags.max_ranks > 0 ? flags.max_ranks : flags.ranks);
  add("first_ranks", flags.ranks);
  add("min_nodes", flags.min_nodes);
  add("max_nodes", flags.max_nodes);
  add("slots", flags.slots);
  add("elastic_seconds", seconds(flags.elastic_timeout));
  add("probe_seconds", seconds(launch::TimeLimit{flags.hosts.start_timeout / 2}.for_probes()));
  for (const std::string& name : flags.hosts.interfaces) add("interface", name);
  std::error_code none;
  add("folder", std::filesystem::current_path(none).string());
  add("folder_name", network::new_greeting());
  if (!flags.job.working_dir.empty()) add("shipped", flags.job.working_dir);
  if (flags.hosts.has_start_timeout) add("start_seconds", seconds(flags.hosts.start_timeout));
  if (flags.is_elastic()) add("elastic", "");
  if (flags.hosts.is_verbose) add("verbose", "");
  if (flags.output_folder.empty()) return job;
  add("no_fold", "");
  job.tap = [files = std::make_shared<RankFiles>(flags.output_folder)](
                LogStream stream, std::string_view text) { files->add(stream, text); };
  return job;
}

void add_host(JobRequest& job, const std::string& node, uint32_t slots) {
  job.arguments.push_back(fmt::format("host={}:{}", slots, node));
}

/// Where the flags say how many ranks but not how many a host, the hosts share them evenly.
void settle_slots(JobRequest& job, const RunFlags& flags, size_t hosts) {
  const size_t ranks = std::max({flags.ranks, flags.min_ranks, flags.max_ranks, 1});
  if (flags.slots == 0) job.arguments.push_back(fmt::format("slots={}", (ranks + hosts - 1) / hosts));
}

/// Only those that get ranks, unless the others may be needed later.
std::vector<launch::Host> hosts_to_use(const RunFlags& flags) {
  std::vector<launch::Host> hosts = flags.hosts.hosts;
  if (flags.min_nodes > std::ssize(hosts))
    throw UsageError(
        fmt::format("--nnodes is {}, but the list has {}", flags.min_nodes, counted(hosts.size(), "host")));
  if (flags.max_nodes > 0 && !flags.is_elastic()) hosts.resize(flags.max_nodes);
  const auto lacks_slots = [](const launch::Host& host) { return host.slots == 0; };
  if (flags.slots < 0 || (flags.slots == 0 && std::ranges::all_of(hosts, lacks_slots))) return hosts;
  int slots = 0;
  size_t used = 0;
  for (const launch::Host& host : hosts) {
    if (slots < flags.ranks) ++used;
    slots += host.slots > 0 ? static_cast<int>(host.slots) : std::max(flags.slots, 1);
  }
  if (const int needed = std::max(flags.ranks, flags.min_ranks); slots < needed)
    throw UsageError(
        fmt::format("{} ranks are asked for, but the hosts have {}\n  give them more, as in -H a:2,b:2",
                    needed, counted(slots, "slot")));
  if (flags.ranks > 0 && !flags.is_elastic() && flags.min_nodes == 0) hosts.resize(used);
  return hosts;
}

void add_hosts(JobRequest& job, const RunFlags& flags, const std::vector<launch::Host>& hosts) {
  for (const launch::Host& host : hosts) add_host(job, host.name(), host.slots);
  if (std::ranges::all_of(hosts, [](const launch::Host& host) { return host.slots == 0; }))
    settle_slots(job, flags, hosts.size());
}

int run_here(JobRequest job, const RunFlags& flags) {
  if (flags.min_nodes > 1)
    throw UsageError(
        fmt::format("--nnodes is {}, and no cluster is running\n  run this once, on one host, and name them "
                    "all with -H a,b",
                    flags.min_nodes));
  add_host(job, "", 0);
  settle_slots(job, flags, 1);
  job.arguments.emplace_back("own_cluster");
  job.needs_own_cluster = true;
  return run_job(job, flags.cluster);
}

/// It has no ranks, so that any host can be lost.
launch::Recruit bare_head() {
  return {launch::login_to({"localhost"}, {}),
          {.flags = {.cpus = 0, .gpus = 0, .system_cpus = 0}, .name = "rt-run"}};
}

int run_on_own_cluster(JobRequest job, const RunFlags& flags, const std::vector<launch::Login>& logins) {
  launch::TimeLimit limit{flags.hosts.start_timeout};
  const bool has_script = !flags.discovery_script.empty();
  const bool follows_hosts = has_script || (flags.is_elastic() && !flags.hosts.hosts.empty());
  const std::vector<launch::Host> followed = has_script ? Discovery::ask_script(flags) : flags.hosts.hosts;
  std::vector<launch::Recruit> recruits;
  if (flags.is_elastic()) recruits.push_back(bare_head());
  for (size_t i = 0; i < logins.size() && !follows_hosts; ++i)
    recruits.push_back({logins[i], flags.cluster.node});
  const wire::Token token = wire::random_token();
  launch::FleetOptions options = flags.hosts.fleet_options();
  options.token = wire::to_hex(token.bits.data(), token.bits.size());
  options.is_private = true;
  options.may_grow = follows_hosts;
  const launch::Fleet fleet(std::move(recruits), options, limit);
  const launch::Member& head = fleet.members().front();
  std::optional<Discovery> discovery;
  if (follows_hosts) discovery.emplace(flags, options, token, head.started, followed);
  if (has_script) job.arguments.emplace_back("discovered");
  job.arguments.emplace_back("own_cluster");
  try {
    return run_job_at(fleet.address(), token, job);
  } catch (const wire::LinkLost&) {
    print_error(
        fmt::format("the run is lost with host {}, which has stopped answering", head.agent->login().name));
    return lost_status;
  }
}

/// Nothing if it lacks one of the hosts.
std::optional<int> run_on_running_cluster(JobRequest job, const RunFlags& flags,
                                          const std::vector<launch::Host>& hosts) {
  const Json listing = HeadClient().get("nodes");
  std::vector<std::string> names;
  for (const Json& node : listing.items()) {
    if (node["state"].text() != "alive") continue;
    names.push_back(node["name"].text());
    const service::Endpoint address = service::Endpoint::parse(node["address"].text());
    if (!address.is_loopback()) job.arguments.push_back("cluster_address=" + address.host);
  }
  for (const launch::Host& host : hosts) {
    if (std::ranges::count(names, host.name()) > 0) continue;
    print_to_stderr(fmt::format(
        "note: the running cluster has no node `{}`, so this run gets a cluster of its own\n", host.name()));
    return std::nullopt;
  }
  if (!hosts.empty()) {
    add_hosts(job, flags, hosts);
  } else if (!flags.is_elastic() && (flags.max_nodes > 0 || flags.ranks == 0 || flags.has_devices)) {
    settle_slots(job, flags, std::max(flags.max_nodes, 1));
  }
  return run_job(job, flags.cluster);
}

int run(RunFlags flags) {
  flags.check();
  if (!flags.is_standalone) launch::expect_single_launcher();
  const bool uses_allocation =
      flags.hosts.hosts.empty() && !flags.is_standalone && !launch::own_slurm_job().empty();
  if (uses_allocation && flags.ranks == 0 && flags.slots == 0 && !flags.is_elastic() && flags.max_nodes == 0)
    flags.ranks = static_cast<int>(launch::slurm_task_count());
  HostFlags places = flags.hosts;
  if (!places.hosts.empty()) places.hosts = hosts_to_use(flags);
  JobRequest job = request_for(flags);
  if (flags.is_standalone) return run_here(job, flags);
  if (!flags.discovery_script.empty()) return run_on_own_cluster(job, flags, {});
  if (!places.uses_slurm && find_head(service::Home::from_environment())) {
    if (const std::optional<int> status = run_on_running_cluster(job, flags, places.hosts)) return *status;
  }
  if (places.hosts.empty() && !launch::own_slurm_job().empty()) places.uses_slurm = true;
  if (places.hosts.empty() && !places.uses_slurm) return run_here(job, flags);
  std::vector<launch::Login> logins = places.logins();
  if (flags.min_nodes > std::ssize(logins))
    throw UsageError(fmt::format("--nnodes is {}, but the allocation has {}", flags.min_nodes,
                                 counted(logins.size(), "node")));
  if (places.uses_slurm && flags.max_nodes > 0 && flags.max_nodes < std::ssize(logins) && !flags.is_elastic())
    logins.resize(flags.max_nodes);
  for (size_t i = 0; places.uses_slurm && i < logins.size(); ++i) places.hosts.push_back({logins[i].name});
  add_hosts(job, flags, places.hosts);
  return run_on_own_cluster(job, flags, logins);
}

}  // namespace

void add_run(Command rt) {
  const auto flags = std::make_shared<RunFlags>();
  Command command =
      rt.subcommand("run", "Run any program as a gang of ranks, in place of horovodrun or torchrun",
                    "rt run -np 4 -H a:2,b:2 python3 train.py --epochs 3\n"
                    "rt run --standalone --nproc-per-node gpu --max-restarts 3 train.py");
  add_run_flags(command, *flags);
  command.run([flags] { return run(*flags); });
}

}  // namespace rt::cli
