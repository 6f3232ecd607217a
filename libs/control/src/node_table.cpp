#include "control/node_table.hpp"

namespace rt::control {

const NodeRecord* NodeTable::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &nodes_.at(found->second);
}

bool NodeTable::is_alive(Owner owner) const {
  const auto found = nodes_.find(owner.node);
  return found != nodes_.end() && found->second.alive && found->second.owner == owner;
}

std::vector<NodeRecord> NodeTable::all() const {
  std::vector<NodeRecord> nodes;
  nodes.reserve(nodes_.size());
  for (const auto& [id, node] : nodes_) nodes.push_back(node);
  return nodes;
}

void NodeTable::put(const NodeRecord& node, Changes& changes) {
  load(node);
  changes.emplace_back(node);
}

void NodeTable::mark_dead(NodeId node, Changes& changes) {
  NodeRecord& record = nodes_.at(node);
  record.alive = false;
  changes.emplace_back(record);
}

void NodeTable::load(const NodeRecord& node) {
  nodes_[node.owner.node] = node;
  by_name_[node.info.name] = node.owner.node;
}

}  // namespace rt::control
