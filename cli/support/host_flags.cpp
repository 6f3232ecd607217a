#include "support/host_flags.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.hpp"
#include "launch/slurm.hpp"
#include "support/cluster_flags.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

std::string read_existing_path(const std::string& text, const std::string& flag) {
  std::string path = read_path(text, flag);
  if (::access(path.c_str(), R_OK) != 0)
    fail_with_errno(fmt::format("cannot read {}, which {} names", text, flag));
  return path;
}

}  // namespace

std::vector<launch::Login> HostFlags::logins() const {
  if (uses_slurm) {
    if (!hosts.empty()) throw UsageError("--slurm uses the nodes of the allocation, and so takes no hosts");
    if (launch::own_slurm_job().empty())
      throw Failure(
          "this is not inside a Slurm allocation: SLURM_JOB_ID is not set\n  run it under `sbatch` or "
          "`salloc`");
    return launch::allocation_logins();
  }
  std::vector<launch::Login> all;
  all.reserve(hosts.size());
  for (const launch::Host& host : hosts) all.push_back(launch::login_to(host, ssh));
  return all;
}

launch::FleetOptions HostFlags::fleet_options() const {
  launch::FleetOptions options{
      .head_port = port.value_or(0),
      .node_port = node_port.value_or(0),
      .interfaces = interfaces,
      .agent = {may_copy, [](const std::string& line) { print_to_stderr("note: " + line + "\n"); }}};
  if (is_verbose) {
    options.trace = [start = Clock::now()](const std::string& line) {
      print_to_stderr(fmt::format("{:.2f} s: {}\n", seconds(Clock::now() - start), line));
    };
  }
  return options;
}

Command::Reader port_into(std::optional<uint16_t>& port, const char* flag) {
  return [&port, flag](const std::string& text) { port = read_count(text, flag, 0, UINT16_MAX); };
}

std::string read_script(const std::string& text, const std::string& flag) {
  std::vector<std::string> places{read_path(text, flag)};
  const char* folders = std::getenv("PATH");
  for (const std::string& folder :
       split(folders != nullptr && text.find('/') == std::string::npos ? folders : "", ':'))
    places.push_back(read_path(fmt::format("{}/{}", folder, text), flag));
  for (const std::string& path : places) {
    std::error_code none;
    if (!std::filesystem::is_regular_file(path, none)) continue;
    if (::access(path.c_str(), X_OK) == 0) return path;
    throw Failure(fmt::format("{} names {}, which may not be run\n  run `chmod +x` on it", flag, text));
  }
  throw Failure(fmt::format("{} names {}, and there is no such file", flag, text));
}

void add_host_flags(Command command, HostFlags& flags) {
  using Text = const std::string&;
  const auto set_hosts = [&flags](std::vector<launch::Host> hosts) {
    if (!flags.hosts.empty()) throw UsageError("give the hosts once, in one -H or --hostfile");
    flags.hosts = std::move(hosts);
  };
  command
      .each("-H,--hosts", "LIST", "Hosts as ssh knows them, as in a,b or a:2,ada@b:2",
            [set_hosts](Text text) { set_hosts(launch::parse_hosts(text)); })
      .each("--hostfile", "FILE", "A file with a line such as `a slots=2` for each host",
            [set_hosts](Text text) { set_hosts(launch::read_hostfile(text)); })
      .flag("--slurm", "Use the nodes that Slurm grants", flags.uses_slurm)
      .option("-p,--ssh-port", "PORT", "ssh's port on every host",
              [&flags](Text text) {
                flags.ssh.port = std::to_string(read_count(text, "--ssh-port", 1, UINT16_MAX));
              })
      .option("-i,--ssh-identity-file", "FILE", "A private key for ssh",
              [&flags](Text text) { flags.ssh.identity_file = read_existing_path(text, "-i"); })
      .option("-F,--ssh-config", "FILE", "ssh's configuration (default: your own)",
              [&flags](Text text) { flags.ssh.config_file = read_existing_path(text, "-F"); })
      .option("--network-interface", "LIST", "Use only interfaces of these names (default: whichever work)",
              [&flags](Text text) { flags.interfaces = split(text, ','); })
      .option("--start-timeout", "SECONDS", "How long the hosts may take to start (default: 30)",
              [&flags](Text text) {
                flags.start_timeout = read_duration(text, "--start-timeout");
                flags.has_start_timeout = true;
                if (flags.start_timeout == 0s) throw Failure("--start-timeout must be more than 0");
              })
      .option("--port", "PORT", "The head's port; 0 for any free one", port_into(flags.port, "--port"))
      .option("--node-port", "PORT", "Every node's port (default: any free one; the head's port + 1 there)",
              port_into(flags.node_port, "--node-port"))
      .flag("--no-copy", "Refuse a host that lacks this release of rt, and send it no copy",
            [&flags] { flags.may_copy = false; })
      .flag("--verbose", "Print each step", flags.is_verbose);
}

}  // namespace rt::cli
