#pragma once

#include <map>

#include "control/records.hpp"

namespace rt::control {

/// Every node that has registered, by id and by name.
class NodeTable {
 public:
  const NodeRecord* find(const std::string& name) const;
  /// False for an incarnation that is not the latest.
  bool is_alive(Owner owner) const;
  size_t size() const { return nodes_.size(); }
  std::vector<NodeRecord> all() const;

  void put(const NodeRecord& node, Changes& changes);
  void mark_dead(NodeId node, Changes& changes);
  /// Adds a node that is on disk already.
  void load(const NodeRecord& node);

 private:
  std::map<NodeId, NodeRecord> nodes_;
  std::map<std::string, NodeId> by_name_;
};

}  // namespace rt::control
