#include <fmt/core.h>

#include <memory>
#include <thread>

#include "base/text.hpp"
#include "commands.hpp"
#include "support/head_client.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

constexpr Duration max_timeout = 24h * 365;
/// Past its timeout a node still has to hand over its objects and say that it has left.
constexpr Duration time_to_leave = 30s;
constexpr Duration poll_interval = 200ms;

struct DrainOptions {
  std::string node;
  Duration timeout = 5min;
};

/// A name counts before a number, since a node may be named with one.
Json find_live_node(const Json& nodes, const std::string& wanted) {
  Json found;
  for (const Json& node : nodes.items()) {
    if (node["state"].text() == "dead") continue;
    if (node["name"].text() == wanted) return node;
    if (node["id"].dump() == wanted) found = node;
  }
  if (found.is_null()) {
    throw Failure(
        fmt::format("no live node has the name or id `{}`\n  `rt list nodes` shows the nodes", wanted));
  }
  return found;
}

/// Throws a Failure if the node has gone in another way.
bool has_drained(const Json& nodes, const Json& before) {
  for (const Json& node : nodes.items()) {
    if (node["id"].integer() != before["id"].integer()) continue;
    const bool same_life = node["incarnation"].integer() == before["incarnation"].integer();
    if (same_life && node["state"].text() != "dead") return false;
    if (same_life && node["drained"].boolean()) return true;
    throw Failure(fmt::format("node {} did not finish draining: {}", before["name"].text(),
                              same_life ? node["cause"].text() : "its raylet was restarted"));
  }
  return true;
}

int drain(const DrainOptions& options) {
  HeadClient head;
  const Json node = find_live_node(head.get("nodes"), options.node);
  const std::string& name = node["name"].text();
  head.call("POST", fmt::format("nodes/{}/drain?within_ms={}", node["id"].integer(), options.timeout / 1ms));
  print_to_stderr(
      fmt::format("Draining {}, whose work has {} to end.\n", name, format_duration(options.timeout)));
  const Instant deadline = Clock::now() + options.timeout + time_to_leave;
  while (!has_drained(head.get("nodes"), node)) {
    if (Clock::now() > deadline) {
      throw Failure(fmt::format("node {} has not left, and is still draining\n  see its raylet.log", name));
    }
    std::this_thread::sleep_for(poll_interval);
  }
  print(fmt::format("Node {} has left the cluster.\n", name));
  return 0;
}

}  // namespace

void add_drain(Command rt) {
  const auto options = std::make_shared<DrainOptions>();
  rt.subcommand("drain", "Take a node out of the cluster once its work is done",
                "rt drain gpu-3 --timeout 60")
      .argument("NODE", "The node's name or id", [options](const std::string& text) { options->node = text; })
      .option("--timeout", "SECONDS", "How long its running work may take (default: 300)",
              [options](const std::string& text) {
                options->timeout = std::min(read_duration(text, "--timeout"), max_timeout);
              })
      .run([options] { return drain(*options); });
}

}  // namespace rt::cli
