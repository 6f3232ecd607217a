#include "support/cluster_flags.hpp"

#include <filesystem>

#include "base/text.hpp"

namespace rt::cli {
namespace {

Amount read_amount(const std::string& text, const std::string& flag) {
  return to_amount(read_number(text, flag), flag);
}

uint64_t read_size(const std::string& text, const std::string& flag) {
  try {
    if (const uint64_t bytes = parse_bytes(text); bytes > 0) return bytes;
    throw Failure("the size must be more than 0");
  } catch (const Failure& failure) {
    throw Failure("cannot read " + flag + ": " + failure.what());
  }
}

double read_share(const std::string& text, const std::string& flag) {
  const double share = read_number(text, flag);
  if (share <= 0 || share > 1) throw Failure(flag + " must be more than 0 and at most 1, as in 0.9");
  return share;
}

}  // namespace

std::string read_path(const std::string& text, const std::string& flag) {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::absolute(text, error);
  if (error) throw Failure("cannot read " + flag + ": it needs a path");
  return path;
}

void add_cluster_flags(Command command, ClusterFlags& flags) {
  using Text = const std::string&;
  const auto add = [&](Text name, Text value_name, Text help, const std::function<void(Text, Text)>& read) {
    command.option(name, value_name, help, [&flags, name, read](Text text) {
      read(text, name);
      flags.given.push_back(name);
    });
  };
  service::NodeSettings& node = flags.node;
  add("--num-cpus", "N", "The node's CPUs (default: all that it may use)",
      [&node](Text text, Text flag) { node.flags.cpus = read_amount(text, flag); });
  add("--num-gpus", "N", "The node's GPUs (default: all that are visible)",
      [&node](Text text, Text flag) { node.flags.gpus = read_count(text, flag, 0, limits::gpus_per_node); });
  add("--memory", "SIZE", "The node's memory, with its object store (default: all that it may use)",
      [&node](Text text, Text flag) { node.flags.memory_bytes = read_size(text, flag); });
  add("--resources", "LIST", "Custom resources, as in disk=2,licence=1",
      [&node](Text text, Text) { node.flags.custom = machine::parse_resources(text); });
  add("--labels", "LIST", "The node's labels, as in zone=a,rack=7",
      [&node](Text text, Text) { node.flags.labels = machine::parse_labels(text); });
  add("--system-cpus", "N", "CPUs kept for rt itself (default: 0; 1 from 8 CPUs; 2 from 32)",
      [&node](Text text, Text flag) { node.flags.system_cpus = read_amount(text, flag); });
  add("--object-store-memory", "SIZE", "The object store's size, as in 2GiB (default: 30% of memory)",
      [&node](Text text, Text flag) { node.flags.store_bytes = read_size(text, flag); });
  add("--unschedulable-grace", "SECONDS", "How long a request that no node could meet waits (default: 10)",
      [&node](Text text, Text flag) { node.unschedulable_grace = read_duration(text, flag); });
  add("--submit-budget", "SIZE",
      "Unfinished work that one process may submit before it waits (default: 64MiB)",
      [&node](Text text, Text flag) { node.submit_budget_bytes = read_size(text, flag); });
  add("--max-blocked-workers", "N", "Tasks that may wait in `get` at once (default: 4 a CPU, at least 16)",
      [&node](Text text, Text flag) {
        node.max_blocked_workers = read_count(text, flag, 1, limits::processes_per_node);
      });
  add("--spill-dir", "FOLDER", "Where objects go when the store is full (default: in RT_HOME)",
      [&node](Text text, Text flag) { node.spill_folder = read_path(text, flag); });
  command.flag("--no-spill", "Never write objects to disk", [&flags] {
    flags.node.may_spill = false;
    flags.given.emplace_back("--no-spill");
  });
  add("--lineage-memory", "SIZE",
      "What is kept to rebuild lost objects; 0 for nothing (default: a quarter of the store)",
      [&node](Text text, Text flag) { node.lineage_bytes = text == "0" ? 0 : read_size(text, flag); });
  add("--memory-threshold", "SHARE",
      "Kill a task when this share of memory is in use; 1 for never (default: 0.95)",
      [&node](Text text, Text flag) { node.memory_threshold = read_share(text, flag); });
}

}  // namespace rt::cli
