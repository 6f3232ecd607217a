#pragma once

#include <optional>

#include "launch/orders.hpp"
#include "service/lifecycle.hpp"
#include "service/scratch.hpp"

namespace rt::agent {

/// The node that an agent has started. It is removed with this object, unless it is kept.
class HostedNode {
 public:
  /// Returns once the node is ready.
  explicit HostedNode(const launch::Start& order);
  ~HostedNode();

  const launch::Started& started() const { return started_; }
  /// Readable once the node has ended.
  int end_fd() const { return supervisor_.get(); }
  /// Why a temporary node has ended of itself, if it has said.
  std::string last_words() const;
  void keep() { is_kept_ = true; }

 private:
  void remove() const;

  std::optional<service::ScratchFolder> scratch_;
  Pipe lifeline_;
  Pipe errors_;
  Fd supervisor_;
  launch::Started started_;
  bool is_kept_ = false;
};

/// Stops the node. The home goes too if an agent has made it, except for a head's history.
void remove_node(const service::Home& home);

}  // namespace rt::agent
