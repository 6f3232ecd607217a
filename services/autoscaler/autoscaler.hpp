#pragma once

#include "cluster_view.hpp"
#include "machine.hpp"

namespace rt::autoscaler {

/// Carries out the Scaler's decisions, and tells the cluster what it may expect.
class Autoscaler {
 public:
  Autoscaler(const Setup& setup, ClusterView& cluster);
  /// Gives every machine back.
  ~Autoscaler();

  /// True if every node knows of the autoscaler. Throws a Failure if the head does not answer.
  bool step();

 private:
  struct Held {
    Held(const Setup& setup, const std::string& name) : machine(setup, name) {}
    Machine machine;
    bool has_joined = false;
    /// When its node was last alive, or else when it is to have finished its drain.
    Instant awaited_from = never;
    bool is_draining = false;
  };

  std::vector<control::Lease> review(const ClusterView::Sight& sight);
  void note_failure(const std::string& failure);
  void give_back(const std::string& name, const ClusterView::Sight& sight, const char* reason);
  control::talk::Outlook outlook() const;

  const Setup& setup_;
  ClusterView& cluster_;
  control::Scaler scaler_;
  control::talk::Outlook kind_;
  std::string name_prefix_;
  uint64_t machines_asked_ = 0;
  std::map<std::string, Held> held_;
  /// In a row, counting as one those that come together.
  uint32_t failures_ = 0;
  std::string last_failure_;
  Instant failed_at_;
  Instant retry_at_;
};

}  // namespace rt::autoscaler
