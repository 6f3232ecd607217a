#include <fmt/core.h>

#include <memory>

#include "base/limits.hpp"
#include "commands.hpp"
#include "support/dashboard.hpp"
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

int list(const std::string& kind, const ListOptions& options) {
  const Json rows = Dashboard().get(fmt::format("{}?job={}&limit={}", kind, options.job, options.limit));
  options.json ? print_json(rows) : print_table(rows, kind);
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
  for (const std::string kind : {"nodes", "actors", "tasks", "groups", "objects"}) {
    Command command = lists.subcommand(kind, "List the cluster's " + kind, "rt list " + kind + " --json");
    command.flag("--json", "Print a JSON array", options->json).run([kind, options] {
      return list(kind, *options);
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
