// Settings as arguments. Both ends are of one release, so amounts travel in their exact, internal units.
#include <fmt/core.h>

#include <charconv>

#include "base/failure.hpp"
#include "service/launch.hpp"
#include "service/sockets.hpp"

namespace rt::service {
namespace {

template <class T>
T to_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) throw Failure(fmt::format("`{}` is not a number", text));
  return value;
}

std::pair<std::string, std::string> split_at_equals(const std::string& text) {
  const size_t equals = text.find('=');
  return {text.substr(0, equals), equals == std::string::npos ? "" : text.substr(equals + 1)};
}

bool apply(NodeSettings& node, const std::string& name, const std::string& value) {
  machine::NodeFlags& flags = node.flags;
  if (name == "--cpu-amount") {
    flags.cpus = to_number<Amount>(value);
  } else if (name == "--system-cpu-amount") {
    flags.system_cpus = to_number<Amount>(value);
  } else if (name == "--gpu-count") {
    flags.gpus = to_number<uint32_t>(value);
  } else if (name == "--store-bytes") {
    flags.store_bytes = to_number<uint64_t>(value);
  } else if (name == "--memory-bytes") {
    flags.memory_bytes = to_number<uint64_t>(value);
  } else if (name == "--custom-amount") {
    const auto [resource, amount] = split_at_equals(value);
    flags.custom.push_back({resource, to_number<Amount>(amount)});
  } else if (name == "--label") {
    flags.labels.push_back(split_at_equals(value));
  } else if (name == "--unschedulable-grace-ns") {
    node.unschedulable_grace = Duration(to_number<int64_t>(value));
  } else if (name == "--submit-budget-bytes") {
    node.submit_budget_bytes = to_number<uint64_t>(value);
  } else if (name == "--node-name") {
    node.name = value;
  } else if (name == "--max-blocked-workers") {
    node.max_blocked_workers = to_number<uint32_t>(value);
  } else if (name == "--no-spill") {
    node.may_spill = false;
  } else if (name == "--spill-dir") {
    node.spill_folder = value;
  } else if (name == "--lineage-bytes") {
    node.lineage_bytes = to_number<uint64_t>(value);
  } else if (name == "--memory-threshold") {
    node.memory_threshold = to_number<double>(value);
  } else {
    return false;
  }
  return true;
}

bool apply(DashboardSettings& dashboard, const std::string& name, const std::string& value) {
  if (name == "--dashboard-cert") {
    dashboard.certificate_file = value;
  } else if (name == "--dashboard-key") {
    dashboard.key_file = value;
  } else if (name == "--dashboard-name") {
    dashboard.names.push_back(value);
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::vector<std::string> to_arguments(const Settings& settings) {
  std::vector<std::string> arguments;
  const auto add = [&](const char* name, const auto& value) {
    arguments.push_back(fmt::format("--{}={}", name, value));
  };
  const machine::NodeFlags& flags = settings.node.flags;
  add("home", settings.home);
  add("address", settings.address);
  if (!settings.dashboard_address.empty()) add("dashboard-address", settings.dashboard_address);
  if (!settings.dashboard.key_file.empty()) {
    add("dashboard-cert", settings.dashboard.certificate_file);
    add("dashboard-key", settings.dashboard.key_file);
  }
  for (const std::string& name : settings.dashboard.names) add("dashboard-name", name);
  if (settings.is_private) arguments.emplace_back("--private");
  if (settings.is_tied) arguments.emplace_back("--tied");
  if (!settings.autoscaler.empty()) add("autoscaler", settings.autoscaler);
  add("raylet-address", settings.raylet_address);
  if (settings.joins) arguments.emplace_back("--joins");
  if (!settings.token_file.empty()) add("token-file", settings.token_file);
  if (settings.is_restart) arguments.emplace_back("--restart");
  if (settings.max_running_jobs != 0) add("max-running-jobs", settings.max_running_jobs);
  if (flags.cpus) add("cpu-amount", *flags.cpus);
  if (flags.system_cpus) add("system-cpu-amount", *flags.system_cpus);
  if (flags.gpus) add("gpu-count", *flags.gpus);
  if (flags.store_bytes) add("store-bytes", *flags.store_bytes);
  if (flags.memory_bytes) add("memory-bytes", *flags.memory_bytes);
  for (const CustomAmount& item : flags.custom)
    add("custom-amount", item.name + "=" + std::to_string(item.amount));
  for (const auto& [key, value] : flags.labels) add("label", fmt::format("{}={}", key, value));
  add("unschedulable-grace-ns", settings.node.unschedulable_grace.count());
  add("submit-budget-bytes", settings.node.submit_budget_bytes);
  if (!settings.node.name.empty()) add("node-name", settings.node.name);
  if (settings.node.max_blocked_workers != 0) add("max-blocked-workers", settings.node.max_blocked_workers);
  if (!settings.node.may_spill) arguments.emplace_back("--no-spill");
  if (!settings.node.spill_folder.empty()) add("spill-dir", settings.node.spill_folder);
  if (settings.node.lineage_bytes) add("lineage-bytes", *settings.node.lineage_bytes);
  add("memory-threshold", settings.node.memory_threshold);
  return arguments;
}

Settings from_arguments(const std::vector<std::string>& arguments) {
  constexpr std::string_view advice = "\n  this program is a part of rt; `rt start --head` starts it";
  Settings settings;
  for (const std::string& argument : arguments) {
    const auto [name, value] = split_at_equals(argument);
    if (name == "--home") {
      settings.home = value;
    } else if (name == "--address") {
      settings.address = value;
    } else if (name == "--dashboard-address") {
      settings.dashboard_address = value;
    } else if (name == "--private") {
      settings.is_private = true;
    } else if (name == "--tied") {
      settings.is_tied = true;
    } else if (name == "--autoscaler") {
      settings.autoscaler = value;
    } else if (name == "--raylet-address") {
      settings.raylet_address = value;
    } else if (name == "--joins") {
      settings.joins = true;
    } else if (name == "--token-file") {
      settings.token_file = value;
    } else if (name == "--restart") {
      settings.is_restart = true;
    } else if (name == "--max-running-jobs") {
      settings.max_running_jobs = to_number<uint32_t>(value);
    } else if (!apply(settings.node, name, value) && !apply(settings.dashboard, name, value)) {
      throw Failure(fmt::format("unknown setting `{}`{}", argument, advice));
    }
  }
  if (settings.home.empty() || settings.address.empty())
    throw Failure(fmt::format("no settings given{}", advice));
  return settings;
}

std::string dashboard_url(const Settings& settings) {
  if (settings.dashboard_address.empty()) return "";
  Endpoint where = Endpoint::parse(settings.dashboard_address).for_dialling();
  if (!settings.dashboard.names.empty()) where.host = settings.dashboard.names.front();
  return (settings.dashboard.key_file.empty() ? "http://" : "https://") + where.text();
}

std::string spill_folder(const Settings& settings) {
  const Home home(settings.home);
  if (settings.node.spill_folder.empty()) return home.scratch_folder() + "/spill";
  // Hosts may share the folder, and have homes of the same path. The key tells them apart.
  const size_t mark =
      std::hash<std::string>()(home.path() + try_read_file(home.node_key_file()).value_or(""));
  return fmt::format("{}/rt-spill-{:016x}", settings.node.spill_folder, mark);
}

}  // namespace rt::service
