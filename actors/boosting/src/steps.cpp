#include "steps.hpp"

namespace rt::boosting {

Launcher leader(const std::string& name) { return with({.name = name, .cpus = 0, .node = context().node}); }

std::map<std::string, double> Sites::cpus_of(const std::vector<Node>& nodes) {
  std::map<std::string, double> cpus;
  for (const Node& node : nodes) cpus[node.name] = node.total.cpus.value_or(0);
  return cpus;
}

Launcher Sites::on(const std::string& node) const {
  if (!has(node)) throw Loss("node " + node + " has gone");
  return with({.cpus = std::min(cpus_.at(node), 1.0), .node = node});
}

Launcher Sites::without_waiting(const std::string& node) const {
  const auto found = std::ranges::find(nodes_, node, &Node::name);
  return found != nodes_.end() && found->free.cpus.value_or(0) < 1 ? with({.cpus = 0, .node = node})
                                                                   : on(node);
}

void Sites::check() const {
  const Sites now;
  for (const Node& node : nodes_) {
    if (!now.has(node.name)) throw Loss("node " + node.name + " has gone");
  }
}

}  // namespace rt::boosting
