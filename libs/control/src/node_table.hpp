#pragma once

#include <map>
#include <set>

#include "control/records.hpp"

namespace rt::control {

/// The live nodes, and those that died last.
class NodeTable {
 public:
  const NodeRecord* find(NodeId node) const;
  const NodeRecord* find_by_key(const std::string& key) const;
  /// False for an incarnation that is not the latest.
  bool is_alive(Owner owner) const;
  size_t live_count() const { return live_names_.size(); }
  std::vector<NodeRecord> all() const;
  /// A name that no live node has: `wanted`, or that with a number. A node keeps its `former` one if it can.
  std::string free_name(const std::string& wanted, const std::string& former) const;

  void put(const NodeRecord& node, Changes& changes);
  void forget_dead(size_t keep, Changes& changes);
  /// Adds or replaces a node that is on disk already.
  void load(const NodeRecord& node);

 private:
  std::map<NodeId, NodeRecord> nodes_;
  std::map<std::string, NodeId> by_key_;
  std::set<std::string> live_names_;
  /// By when they died.
  std::set<std::pair<int64_t, NodeId>> dead_;
};

}  // namespace rt::control
