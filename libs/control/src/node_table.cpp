#include "node_table.hpp"

namespace rt::control {
namespace {

/// Past this many namesakes, the search for a free number skips ahead.
constexpr size_t numbers_tried_in_order = 64;

}  // namespace

const NodeRecord* NodeTable::find(NodeId node) const {
  const auto found = nodes_.find(node);
  return found == nodes_.end() ? nullptr : &found->second;
}

const NodeRecord* NodeTable::find_by_key(const std::string& key) const {
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? nullptr : find(found->second);
}

bool NodeTable::is_alive(Owner owner) const {
  const NodeRecord* node = find(owner.node);
  return node != nullptr && node->alive && node->owner == owner;
}

std::vector<NodeRecord> NodeTable::all() const {
  std::vector<NodeRecord> nodes;
  nodes.reserve(nodes_.size());
  for (const auto& [id, node] : nodes_) nodes.push_back(node);
  return nodes;
}

std::string NodeTable::free_name(const std::string& wanted, const std::string& former) const {
  const std::string stem = wanted + "-";
  const bool was_numbered =
      former.starts_with(stem) && former.find_first_not_of("0123456789", stem.size()) == std::string::npos;
  std::string name = was_numbered && !live_names_.contains(former) ? former : wanted;
  for (size_t count = 2; live_names_.contains(name); ++count) {
    if (count == numbers_tried_in_order) count = std::max<size_t>(count, number(nodes_.rbegin()->first) + 1);
    name = stem + std::to_string(count);
  }
  return name;
}

void NodeTable::put(const NodeRecord& node, Changes& changes) {
  changes.emplace_back(node);
  load(node);
}

void NodeTable::forget_dead(size_t keep, Changes& changes) {
  while (dead_.size() > keep) {
    const NodeId node = dead_.extract(dead_.begin()).value().second;
    by_key_.erase(nodes_.at(node).info.key);
    nodes_.erase(node);
    changes.emplace_back(EraseNode{node});
  }
}

void NodeTable::load(const NodeRecord& node) {
  const NodeId id = node.owner.node;
  NodeRecord& known = nodes_[id];
  known.alive ? live_names_.erase(known.info.name) : dead_.erase({known.ended_ms, id});
  known = node;
  by_key_[node.info.key] = id;
  if (node.alive) {
    live_names_.insert(node.info.name);
  } else {
    dead_.emplace(node.ended_ms, id);
  }
}

}  // namespace rt::control
