#include <fmt/core.h>

#include <memory>

#include "base/limits.hpp"
#include "commands.hpp"
#include "support/head_client.hpp"
#include "support/output.hpp"
#include "support/table.hpp"

namespace rt::cli {
namespace {

constexpr uint32_t default_limit = 10'000;

struct ListOptions {
  bool json = false;
  uint32_t job = 0;
  uint32_t limit = default_limit;
};

Json overview_of_nodes(const Json& nodes) {
  Json::Array rows;
  for (const Json& node : nodes.items()) {
    Json& row = rows.emplace_back(Json::object());
    for (const char* key :
         {"id", "name", "state", "address", "cpus", "gpus", "memory_bytes", "resources", "labels"}) {
      row.set(key, node[key]);
    }
    row.set("note", node["head"].boolean() && node["cause"].text().empty() ? "head" : node["cause"]);
  }
  return rows;
}

int list_nodes(const ListOptions& options) {
  const Json nodes = HeadClient().get("nodes");
  options.json ? print_json(nodes) : print_table(overview_of_nodes(nodes), "nodes");
  return 0;
}

int list(const std::string& kind, const ListOptions& options) {
  routes::Response response =
      HeadClient().call("GET", fmt::format("{}?job={}&limit={}", kind, options.job, options.limit));
  const Json rows = Json::parse(response.body);
  options.json ? print_json(rows) : print_table(rows, kind);
  if (const std::string& silent = response.headers[routes::silent_nodes_header]; !silent.empty()) {
    print_to_stderr(fmt::format("Left out, since they did not answer: {}.\n", silent));
  }
  if (rows.items().size() == options.limit) {
    print_to_stderr(fmt::format("There may be more than these {}; see --limit and --job.\n", options.limit));
  }
  return 0;
}

}  // namespace

void add_list(Command rt) {
  const auto options = std::make_shared<ListOptions>();
  Command lists =
      rt.subcommand("list", "List nodes, actors, tasks, groups or objects", "rt list tasks --job 3");
  lists.advise([](const std::string& word) {
    return word == "jobs" || word == "job" ? "jobs are listed by `rt job list`" : "";
  });
  for (const std::string kind : {"nodes", "actors", "tasks", "groups", "objects"}) {
    Command command = lists.subcommand(kind, "List the cluster's " + kind, "rt list " + kind + " --json");
    command.flag("--json", "Print a JSON array", options->json).run([kind, options] {
      return kind == "nodes" ? list_nodes(*options) : list(kind, *options);
    });
    if (kind == "nodes") continue;
    command
        .option(
            "--job", "JOB", "Only those of this job",
            [options](const std::string& text) { options->job = read_count(text, "--job", 1, UINT32_MAX); })
        .option("--limit", "N", "At most this many (default: 10000)", [options](const std::string& text) {
          options->limit = read_count(text, "--limit", 1, limits::listed_rows);
        });
  }
}

}  // namespace rt::cli
