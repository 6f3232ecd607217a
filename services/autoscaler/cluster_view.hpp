#pragma once

#include <memory>

#include "control/scaler.hpp"
#include "service/home.hpp"

namespace rt::autoscaler {

/// The autoscaler's calls on the cluster. Each waits for its answer, and throws a Failure if there is none.
class ClusterView {
 public:
  struct Sight {
    /// Those that take work and have answered.
    std::vector<control::Observed> nodes;
    /// Those that are alive, by name.
    std::map<std::string, NodeId> alive;
  };

  ClusterView(const service::Home& home, const std::string& address);
  ~ClusterView();

  Sight look();
  void tell(const control::talk::Outlook& outlook);
  void drain(NodeId node, Duration within);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rt::autoscaler
