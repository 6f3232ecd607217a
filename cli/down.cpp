#include <fmt/core.h>

#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "launch/fleet.hpp"
#include "launch/ledger.hpp"
#include "service/lifecycle.hpp"
#include "service/process.hpp"
#include "support/hosts_record.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

struct DownOptions {
  bool forces = false;
  Duration timeout = 30s;
};

/// Those that cannot be reached stay in the record.
void remove_nodes(HostsRecord record, const service::Home& home, const DownOptions& options) {
  service::allow_many_files();
  std::vector<std::string> names;
  names.reserve(record.nodes.size());
  for (const HostsRecord::Entry& node : record.nodes) names.push_back(node.host.name());
  try {
    launch::on_each_host(names, [&](size_t i) {
      launch::TimeLimit limit{options.timeout};
      launch::Agent(record.login_to(record.nodes[i]), {}, limit)
          .ask<launch::Done>(launch::Remove{record.nodes[i].home}, {});
      record.nodes[i].home.clear();
    });
  } catch (const Failure& failure) {
    std::erase_if(record.nodes, [](const HostsRecord::Entry& node) { return node.home.empty(); });
    record.write(home);
    throw Failure(
        fmt::format("{}\n{} of {} may still run: run `rt down` again, or forget them with `rt down --force`",
                    failure.what(), record.nodes.size(), counted(names.size(), "node")));
  }
}

int down(const DownOptions& options) {
  const service::Home home = service::Home::from_environment();
  const bool had_record = HostsRecord::exists(home);
  const bool had_head = service::stop_node(home) != service::Stopped::nothing_ran;
  const auto attempt = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const Failure& failure) {
      if (!options.forces) throw;
      const std::string_view cause = failure.what();
      print_to_stderr(fmt::format("warning: {}\n", cause.substr(0, cause.rfind('\n'))));
    }
  };
  attempt([&] {
    const std::optional<HostsRecord> record = HostsRecord::read(home);
    if (record && !record->has_expired()) remove_nodes(*record, home, options);
  });
  HostsRecord::erase(home);
  // An autoscaler gives its machines back as it stops, unless that takes it too long.
  const std::vector<std::string> machines = launch::noted_machines(home);
  attempt(
      [&] { launch::on_each_host(machines, [&](size_t i) { launch::return_machine(home, machines[i]); }); });
  launch::forget_machines(home);
  print(had_record || had_head || !machines.empty()
            ? fmt::format("Removed the cluster of {}.\n", home.path())
            : fmt::format("No cluster is running in {}.\n", home.path()));
  return 0;
}

}  // namespace

void add_down(Command rt) {
  const auto options = std::make_shared<DownOptions>();
  rt.subcommand("down", "Remove the cluster that `rt up` started, from all its hosts", "rt down")
      .flag("--force", "Forget the hosts that cannot be reached, or given back", options->forces)
      .option(
          "--start-timeout", "SECONDS", "How long a login may take (default: 30)",
          [options](const std::string& text) { options->timeout = read_duration(text, "--start-timeout"); })
      .run([options] { return down(*options); });
}

}  // namespace rt::cli
