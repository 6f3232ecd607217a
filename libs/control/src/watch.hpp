#pragma once

#include <list>
#include <map>
#include <optional>

#include "control/core.hpp"

namespace rt::control {

/// Finds the nodes that have been silent for too long. Only the time in which the store could have heard
/// counts.
class Watch {
 public:
  void advance_to(Instant now) {
    const Duration gap = now - last_step_;
    attentive_ += gap > longest_gap ? tick_interval : gap;
    // Nodes that gave up on a store that stood still need a moment to dial it again.
    if (gap > longest_gap && last_step_ >= grace_until_) grace_until_ = now + longest_gap;
    last_step_ = now;
  }

  void add(NodeId node) { places_[node] = by_silence_.insert(by_silence_.end(), {node, attentive_}); }

  void remove(NodeId node) {
    if (const auto place = places_.extract(node)) by_silence_.erase(place.mapped());
  }

  void hear(NodeId node) {
    const auto found = places_.find(node);
    if (found == places_.end()) return;
    const bool is_alone = by_silence_.size() == 1;
    found->second->heard =
        attentive_ + (is_alone ? talk::idle_heartbeat_interval - talk::heartbeat_interval : 0s);
    by_silence_.splice(by_silence_.end(), by_silence_, found->second);
  }

  std::optional<NodeId> overdue() const {
    return by_silence_.empty() || time_left() > 0s ? std::nullopt : std::optional(by_silence_.front().node);
  }

  Instant next_deadline() const {
    return by_silence_.empty() ? never : last_step_ + std::clamp<Duration>(time_left(), 0s, tick_interval);
  }

 private:
  struct Entry {
    NodeId node{};
    Duration heard{};
  };

  Duration time_left() const {
    return std::max(by_silence_.front().heard + talk::node_timeout - attentive_, grace_until_ - last_step_);
  }

  Instant last_step_;
  Instant grace_until_;
  /// A clock that stands still when the store does.
  Duration attentive_{};
  /// The longest silent first.
  std::list<Entry> by_silence_;
  std::map<NodeId, std::list<Entry>::iterator> places_;
};

}  // namespace rt::control
