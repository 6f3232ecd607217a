#include <fmt/core.h>

#include "base/json.hpp"
#include "commands.hpp"
#include "service/lifecycle.hpp"
#include "support/hosts_record.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

/// It only chooses a word, so it waits for nothing and a damaged file is no obstacle.
bool has_joined_a_head(const service::Home& home) {
  try {
    return Json::parse(read_file(home.cluster_file()))["node"].integer() != 0;
  } catch (const Failure&) {
    return false;
  }
}

int stop() {
  const service::Home home = service::Home::from_environment();
  const bool has_joined = has_joined_a_head(home);
  const service::Stopped how = service::stop_node(home);
  if (how == service::Stopped::by_force)
    print_to_stderr("warning: the cluster did not stop when it was asked to, and was killed\n");
  print(how == service::Stopped::nothing_ran
            ? fmt::format("No cluster is running in {}.\n", home.path())
            : fmt::format("Stopped the {} in {}.\n", has_joined ? "node" : "cluster", home.path()));
  if (HostsRecord::exists(home))
    print_to_stderr("note: the nodes that `rt up` started elsewhere still run; `rt down` removes them\n");
  return 0;
}

}  // namespace

void add_stop(Command rt) {
  rt.subcommand("stop", "Stop the head or node of RT_HOME, and its jobs", "rt stop\nRT_HOME=/data/rt rt stop")
      .run(stop);
}

}  // namespace rt::cli
