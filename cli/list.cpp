#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/limits.hpp"
#include "base/text.hpp"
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
  std::string state;
  std::string name;
};

struct Kind {
  std::string name;
  std::string summary;
  /// What `--state` takes.
  std::vector<std::string> states;
};

std::vector<Kind> kinds() {
  return {{"actors", "List the cluster's actors", {"pending", "starting", "alive", "dead"}},
          {"tasks", "List the cluster's tasks", {"pending", "running", "finished", "failed"}},
          {"groups", "List the cluster's groups", {"pending", "ready", "failed"}},
          {"objects", "List the cluster's objects", {}},
          {"functions", "Count each job's tasks by function", {}}};
}

Json columns_of(const Json& records, std::initializer_list<const char*> keys) {
  Json::Array rows;
  for (const Json& record : records.items()) {
    Json& row = rows.emplace_back(Json::object());
    for (const char* key : keys) row.set(key, record[key]);
  }
  return rows;
}

Json overview_of_nodes(const Json& nodes) {
  Json::Array rows = columns_of(nodes, {"id", "name", "state", "address", "cpus", "gpus", "memory_bytes",
                                        "resources", "labels"})
                         .items();
  for (size_t i = 0; i < rows.size(); ++i) {
    const Json& node = nodes.items()[i];
    rows[i].set("note", node["head"].boolean() && node["cause"].text().empty() ? "head" : node["cause"]);
  }
  return rows;
}

int list_nodes(const ListOptions& options) {
  const Json nodes = HeadClient().get("nodes");
  options.json ? print_json(nodes) : print_table(overview_of_nodes(nodes), "nodes");
  return 0;
}

void print_omissions(routes::Response& response, size_t shown, const ListOptions& options) {
  const auto count = [&](const char* header) { return std::stoull("0" + response.headers[header]); };
  if (const std::string& silent = response.headers[routes::silent_nodes_header]; !silent.empty())
    print_to_stderr(fmt::format("Left out, since they did not answer: {}.\n", silent));
  if (const uint64_t total = count(routes::total_header); total > shown)
    print_to_stderr(fmt::format("These are {} of {}; see --limit, --job and --name.\n", shown, total));
  const bool is_live = options.state == "pending" || options.state == "running";
  if (const uint64_t dropped = count(routes::dropped_header); dropped > 0 && !is_live)
    print_to_stderr(
        fmt::format("Ended tasks that are no longer kept: {}. `rt list functions` counts all.\n", dropped));
}

int list(const std::string& kind, const ListOptions& options) {
  routes::Response response =
      HeadClient().call("GET", fmt::format("{}?job={}&limit={}", kind, options.job, options.limit),
                        {{"state", options.state}, {"name", options.name}});
  Json rows = Json::parse(response.body);
  if (kind == "functions" && !options.json)
    rows = columns_of(rows,
                      {"job", "function", "pending", "running", "finished", "failed", "retried", "seconds"});
  options.json ? print_json(rows) : print_table(rows, kind);
  print_omissions(response, rows.items().size(), options);
  return 0;
}

void add_kind(Command lists, const Kind& kind, const std::shared_ptr<ListOptions>& options) {
  Command command = lists.subcommand(kind.name, kind.summary, "rt list " + kind.name + " --json");
  command.flag("--json", "Print a JSON array", options->json)
      .option("--job", "JOB", "Only those of this job",
              [options](const std::string& text) { options->job = read_count(text, "--job", 1, UINT32_MAX); })
      .option("--name", "TEXT", "Only those with this in their name, or with this id", options->name)
      .run([name = kind.name, options] { return list(name, *options); });
  if (kind.name == "functions") return;
  command.option("--limit", "N", "At most this many (default: 10000)", [options](const std::string& text) {
    options->limit = read_count(text, "--limit", 1, limits::listed_rows);
  });
  if (kind.states.empty()) return;
  const std::string choice = "one of " + join(kind.states, ", ");
  command.option("--state", "STATE", "Only those in this state: " + choice,
                 [options, choice, states = kind.states](const std::string& text) {
                   if (std::ranges::count(states, text) == 0) throw Failure("--state must be " + choice);
                   options->state = text;
                 });
}

}  // namespace

void add_list(Command rt) {
  const auto options = std::make_shared<ListOptions>();
  Command lists = rt.subcommand("list", "List nodes, actors, tasks, groups, objects or functions",
                                "rt list tasks --job 3 --state pending");
  lists.advise([](const std::string& word) {
    return word == "jobs" || word == "job" ? "jobs are listed by `rt job list`" : "";
  });
  lists.subcommand("nodes", "List the cluster's nodes", "rt list nodes --json")
      .flag("--json", "Print a JSON array", options->json)
      .run([options] { return list_nodes(*options); });
  for (const Kind& kind : kinds()) add_kind(lists, kind, options);
}

}  // namespace rt::cli
