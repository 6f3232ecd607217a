/// CAF as the services use it. Link rt::service_actors. This header includes none of CAF, which is slow to
/// compile.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "service/restart_budget.hpp"

namespace caf {
class actor;
class actor_system;
}  // namespace caf

namespace rt::service {

/// An actor system on the `sharing` scheduler, whose threads sleep when idle, and a supervisor for its
/// actors.
class Actors {
 public:
  /// `threads` serve the actors that never block; a detached actor has its own.
  explicit Actors(unsigned threads = 1);
  /// Ends the supervised actors, and waits for every actor.
  ~Actors();

  caf::actor_system& system();

  /// Calls `start` now, and on another thread whenever its actor fails, until the budget is spent. Then it
  /// calls `give_up` with the reason, on that thread. An actor that quits normally is not restarted.
  void supervise(std::string name, std::function<caf::actor()> start, RestartBudget budget,
                 std::function<void(const std::string&)> give_up);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rt::service
