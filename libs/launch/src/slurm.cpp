#include "launch/slurm.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "launch/channel.hpp"

namespace rt::launch {
namespace {

constexpr Duration max_time_to_answer = 30s;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

uint64_t number_in(const char* name) { return std::strtoull(variable(name).c_str(), nullptr, 10); }

std::string own_jobs() { return fmt::format("--user={}", ::getuid()); }

/// 0 stands for all of the node's. No variable tells of a default that the site has set.
uint64_t granted_memory_bytes(uint64_t cpus) {
  if (!variable("SLURM_MEM_PER_NODE").empty() || !variable("SLURM_MEM_PER_CPU").empty())
    return std::max(number_in("SLURM_MEM_PER_NODE"), number_in("SLURM_MEM_PER_CPU") * cpus) * limits::mib;
  for (const std::string& word : split(
           output_of({"scontrol", "--oneliner", "show", "job", own_slurm_job()}, max_time_to_answer), ' ')) {
    if (word.starts_with("MinMemoryNode=")) return parse_bytes(word.substr(word.find('=') + 1));
    if (word.starts_with("MinMemoryCPU=")) return parse_bytes(word.substr(word.find('=') + 1)) * cpus;
  }
  return 0;
}

}  // namespace

std::string own_slurm_job() { return variable("SLURM_JOB_ID"); }

uint32_t slurm_task_count() { return number_in("SLURM_NTASKS"); }

void expect_single_launcher() {
  if (number_in("SLURM_STEP_NUM_TASKS") <= 1) return;
  throw Failure(
      fmt::format("srun has started this command {} times, and each would start everything\n  leave out "
                  "`srun`: rt reaches the allocation's nodes itself",
                  number_in("SLURM_STEP_NUM_TASKS")));
}

std::vector<Login> allocation_logins() {
  expect_single_launcher();
  const std::string list = variable("SLURM_JOB_NODELIST");
  const std::vector<std::string> nodes =
      split(trim(output_of({"scontrol", "show", "hostnames", list}, max_time_to_answer)), '\n');
  const std::vector<uint32_t> cpus = parse_cpus_per_node(variable("SLURM_JOB_CPUS_PER_NODE"));
  if (nodes.empty() || nodes.size() != cpus.size() || nodes.size() > max_hosts) {
    throw Failure(
        fmt::format("cannot use Slurm's job {}: SLURM_JOB_NODELIST has {}, and SLURM_JOB_CPUS_PER_NODE {}\n"
                    "  run this in the script of `sbatch` or the shell of `salloc`, with 1 to {} nodes",
                    own_slurm_job(), counted(nodes.size(), "node"), cpus.size(), max_hosts));
  }
  std::vector<Login> logins;
  logins.reserve(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) logins.push_back(step_login(own_slurm_job(), nodes[i], cpus[i]));
  std::ranges::stable_partition(logins,
                                [](const Login& login) { return login.name == variable("SLURMD_NODENAME"); });
  return logins;
}

Login step_login(const std::string& job, const std::string& node, uint32_t cpus) {
  // With --overlap, the job's own later steps do not wait for this one.
  return {Login::Kind::slurm,
          node,
          {"srun", "--jobid=" + job, "--job-name=rt", "--overlap", "--nodes=1", "--ntasks=1",
           "--ntasks-per-node=1", "--nodelist=" + node, fmt::format("--cpus-per-task={}", std::max(cpus, 1U)),
           "--mpi=none", "--export=ALL", "sh"}};
}

bool slurm_job_runs(const std::string& job) {
  const std::string listing = output_of(
      {"squeue", "--noheader", own_jobs(), "--states=RUNNING,SUSPENDED", "--format=%A"}, max_time_to_answer);
  return std::ranges::count(split(listing, '\n'), job) > 0;
}

std::vector<uint32_t> parse_cpus_per_node(std::string_view text) {
  std::vector<uint32_t> cpus;
  for (const std::string& part : split(text, ',')) {
    uint32_t count = 0;
    uint32_t times = 1;
    if (std::sscanf(part.c_str(), "%u(x%u)", &count, &times) < 1) return {};
    cpus.insert(cpus.end(), std::min<size_t>(times, max_hosts + 1), count);
  }
  return cpus;
}

std::optional<Duration> parse_slurm_time(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789:-") != std::string_view::npos) return std::nullopt;
  const size_t dash = text.find('-');
  const auto number = [](std::string_view digits) { return std::atol(std::string(digits).c_str()); };
  Duration time{};
  for (const std::string& part : split(text.substr(dash + 1), ':')) time = time * 60 + number(part) * 1s;
  return dash == std::string_view::npos ? time : time + number(text.substr(0, dash)) * 24h;
}

void apply_slurm_grant(machine::NodeFlags& flags) {
  const uint64_t cpus = number_in("SLURM_CPUS_ON_NODE");
  if (!flags.cpus && cpus > 0) flags.cpus = static_cast<Amount>(cpus) * one_unit;
  if (const uint64_t bytes = flags.memory_bytes ? 0 : granted_memory_bytes(cpus)) flags.memory_bytes = bytes;
  // Without cgroups, a step that has no GPU still sees them all.
  if (!flags.gpus && variable("SLURM_STEP_GPUS").empty() && variable("SLURM_JOB_GPUS").empty())
    flags.gpus = 0;
}

std::vector<std::string> request_command(const std::string& name, const machine::NodeFlags& node,
                                         Duration time_limit, const std::vector<std::string>& more) {
  const Amount cpus = node.cpus.value_or(one_unit);
  std::vector<std::string> argv{
      "srun",
      "--job-name=" + name,
      "--nodes=1",
      "--ntasks=1",
      "--mpi=none",
      "--export=ALL",
      fmt::format("--cpus-per-task={}", std::max<Amount>(1, (cpus + one_unit - 1) / one_unit))};
  if (node.memory_bytes)
    argv.push_back(fmt::format("--mem={}M", (*node.memory_bytes + limits::mib - 1) / limits::mib));
  if (node.gpus.value_or(0) > 0) argv.push_back(fmt::format("--gres=gpu:{}", *node.gpus));
  if (time_limit > 0s)
    argv.push_back(fmt::format("--time={}", std::chrono::ceil<std::chrono::minutes>(time_limit).count()));
  argv.insert(argv.end(), more.begin(), more.end());
  return argv;
}

std::optional<Duration> slurm_time_left(const std::string& name) {
  return parse_slurm_time(trim(
      output_of({"squeue", "--noheader", own_jobs(), "--name=" + name, "--states=RUNNING", "--format=%L"},
                max_time_to_answer)));
}

void cancel_slurm_job(const std::string& name) {
  output_of({"scancel", own_jobs(), "--name=" + name}, max_time_to_answer);
}

}  // namespace rt::launch
