#pragma once

#include "worker.hpp"

namespace rt::federated {

/// How many workers the cluster is to have now, and their resources. Throws `Unschedulable` if it holds none.
Staffing settle(Staffing wanted, int64_t clients_per_round);

/// A group of workers. Shard `s` is at home on the node of worker `s`, and its samples are used only there.
/// Any call throws `ActorDied` once a worker has.
class Team {
 public:
  Team(const Ref<Kit>& kit, const Staffing& staffing);
  Team(const Team&) = delete;
  ~Team() { rt::kill(group_); }

  size_t size() const { return group_.size(); }
  const Introduction& first() const { return members_.front(); }
  const Actor<Worker>& any() const { return group_[0]; }

  /// Each node's clients go to its workers, longest first. It gives a harvest for each other node, and for
  /// each worker here.
  std::vector<Harvest> play(const Ref<std::vector<float>>& weights, const Call& call,
                            std::vector<Turn> turns) const;
  Tally evaluate(const Ref<std::vector<float>>& weights, const std::vector<Stretch>& parts) const;

 private:
  /// For each worker, the indices of its stretches.
  std::vector<std::vector<size_t>> deal(const std::vector<Stretch>& stretches) const;

  Group<Worker> group_;
  std::vector<Introduction> members_;
  /// The workers of each node.
  std::map<std::string, std::vector<size_t>> on_node_;
};

}  // namespace rt::federated
