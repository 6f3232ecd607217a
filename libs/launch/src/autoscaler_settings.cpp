#include "launch/autoscaler_settings.hpp"

#include "base/json.hpp"

namespace rt::launch {
namespace {

std::vector<std::string> texts_in(const Json& array) {
  std::vector<std::string> texts;
  for (const Json& item : array.items()) texts.push_back(item.text());
  return texts;
}

Json array_of(const std::vector<std::string>& texts) { return Json::Array(texts.begin(), texts.end()); }

}  // namespace

control::talk::Outlook AutoscalerSettings::promise() const {
  const machine::Machine unknown{.cores = {0}, .cpus = one_unit, .memory_bytes = int64_t{1} << 50};
  control::talk::Outlook outlook{policy.max_nodes, machine::node_resources(node.flags, unknown).total};
  if (!node.flags.memory_bytes) outlook.total.memory_bytes = 0;
  for (const auto& [key, value] : node.flags.labels) outlook.labels.push_back({key, value});
  return outlook;
}

std::string AutoscalerSettings::write() const {
  return Json::object()
      .set("min_nodes", policy.min_nodes)
      .set("max_nodes", policy.max_nodes)
      .set("idle_timeout_ns", policy.idle_timeout.count())
      .set("drain_before_ns", policy.drain_before.count())
      .set("node", array_of(service::to_arguments({.home = "-", .address = "-", .node = node})))
      .set("time_limit_ns", time_limit.count())
      .set("start_timeout_ns", start_timeout.count())
      .set("script", script)
      .set("srun_flags", array_of(srun_flags))
      .set("ssh", array_of({ssh.port, ssh.identity_file, ssh.config_file}))
      .set("interfaces", array_of(interfaces))
      .set("node_port", node_port)
      .set("may_copy", may_copy)
      .dump();
}

AutoscalerSettings AutoscalerSettings::read(const std::string& text) {
  const Json json = Json::parse(text);
  const auto count = [&](const char* key) { return static_cast<uint32_t>(json[key].integer()); };
  const auto duration = [&](const char* key) { return Duration(json[key].integer()); };
  const std::vector<std::string> ssh = texts_in(json["ssh"]);
  return {.policy = {count("min_nodes"), count("max_nodes"), duration("idle_timeout_ns"),
                     duration("drain_before_ns")},
          .node = service::from_arguments(texts_in(json["node"])).node,
          .time_limit = duration("time_limit_ns"),
          .start_timeout = duration("start_timeout_ns"),
          .script = json["script"].text(),
          .srun_flags = texts_in(json["srun_flags"]),
          .ssh = {ssh.at(0), ssh.at(1), ssh.at(2)},
          .interfaces = texts_in(json["interfaces"]),
          .node_port = static_cast<uint16_t>(count("node_port")),
          .may_copy = json["may_copy"].boolean()};
}

}  // namespace rt::launch
