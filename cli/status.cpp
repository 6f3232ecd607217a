#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "service/terminal_text.hpp"
#include "support/head_client.hpp"
#include "support/output.hpp"
#include "support/table.hpp"

namespace rt::cli {
namespace {

Json summary(const Json& status) {
  const auto alive = std::ranges::count_if(status["nodes"].items(),
                                           [](const Json& node) { return node["state"].text() != "dead"; });
  Json fields = Json::object();
  fields.set("address", status["address"])
      .set("dashboard", status["dashboard_url"])
      .set("nodes", alive)
      .set("workers", status["workers"]);
  if (!status["autoscaler"].text().empty()) fields.set("autoscaler", status["autoscaler"]);
  return fields;
}

Json usage(const Json& status) {
  Json::Array rows;
  const auto add = [&](std::string_view name, Json used, Json total) {
    rows.push_back(
        Json::object().set("resource", name).set("used", std::move(used)).set("total", std::move(total)));
  };
  const auto add_units = [&](std::string_view name, const Json& free, const Json& total) {
    add(name, total.number() - (free.is_null() ? 0 : free.number()), total);
  };
  const Json& total = status["total"];
  const Json& free = status["free"];
  add_units("CPUs", free["cpus"], total["cpus"]);
  if (total["gpus"].number() > 0) add_units("GPUs", free["gpus"], total["gpus"]);
  const int64_t memory_bytes = total["memory_bytes"].integer();
  add("memory", format_bytes(memory_bytes - free["memory_bytes"].integer()), format_bytes(memory_bytes));
  const Json& store = status["store"];
  add("object store", format_bytes(store["used_bytes"].integer()),
      format_bytes(store["capacity_bytes"].integer()));
  for (const auto& [name, amount] : total["resources"].members())
    add_units(name, free["resources"][name], amount);
  return rows;
}

/// Dead nodes are left to `rt list nodes`.
Json usage_by_node(const Json& status) {
  Json::Array rows;
  for (const Json& node : status["nodes"].items()) {
    if (node["state"].text() == "dead") continue;
    const Json& load = node["status"];
    Json& row = rows.emplace_back(Json::object());
    row.set("node", node["name"]).set("state", load.is_null() ? "no answer" : node["state"]);
    if (load.is_null()) continue;
    for (const char* key : {"cpus", "gpus"}) {
      const double total = load["total"][key].number();
      if (total > 0) row.set(key, fmt::format("{:g}/{:g}", total - load["free"][key].number(), total));
    }
    const Json& store = load["store"];
    row.set("store", format_bytes(store["used_bytes"].integer()) + "/" +
                         format_bytes(store["capacity_bytes"].integer()))
        .set("spilled_bytes", store["spilled_bytes"])
        .set("sent_bytes", store["sent_bytes"])
        .set("workers", load["workers"]);
  }
  return rows;
}

void print_status(const Json& status) {
  std::string text = format_fields(summary(status)) + "\n" + format_table(usage(status));
  text += "\n" + format_table(usage_by_node(status));
  if (!status["pending"].items().empty()) text += "\nWaiting:\n";
  for (const Json& line : status["pending"].items()) text += "  " + service::printable(line.text()) + "\n";
  print(text);
}

}  // namespace

void add_status(Command rt) {
  const auto json = std::make_shared<bool>(false);
  rt.subcommand("status", "Show the cluster's resources, and what waits for them", "rt status --json")
      .flag("--json", "Print a JSON object", *json)
      .run([json] {
        const Json status = HeadClient().get("status");
        *json ? print_json(status) : print_status(status);
        return 0;
      });
}

}  // namespace rt::cli
