#include "service/actors.hpp"

#include <fmt/core.h>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>
#include <vector>

#include "base/log.hpp"

namespace rt::service {
namespace {

struct Config : caf::actor_system_config {
  explicit Config(unsigned threads) {
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", threads);
  }
};

/// What it takes to keep one actor alive.
struct Ward {
  std::string name;
  std::function<caf::actor()> start;
  RestartBudget budget;
  std::function<void(const std::string&)> give_up;
  caf::actor current;
};

class Supervisor final : public caf::event_based_actor {
 public:
  Supervisor(caf::actor_config& config, Ward ward) : event_based_actor(config), ward_(std::move(ward)) {}

  caf::behavior make_behavior() override {
    set_down_handler([this](caf::down_msg& down) { on_down(down.reason); });
    set_exit_handler([this](caf::exit_msg& exit) {
      send_exit(ward_.current, exit.reason);
      end();
    });
    monitor(ward_.current);
    // An actor with no behaviour would end at once.
    return {[](caf::ok_atom) {}};
  }

 private:
  void on_down(const caf::error& reason) {
    if (!reason || reason == caf::exit_reason::user_shutdown) return end();
    std::string cause = system().render(reason);
    while (ward_.budget.spend(Clock::now())) {
      log_warning(fmt::format("restarting {}, which failed: {}", ward_.name, cause));
      try {
        ward_.current = ward_.start();
        return monitor(ward_.current);
      } catch (const std::exception& error) {
        cause = error.what();
      }
    }
    ward_.give_up(fmt::format("{} failed: {}", ward_.name, cause));
    end();
  }

  /// Lets go of the ward, which holds this actor as its monitor.
  void end() {
    ward_.current = nullptr;
    quit();
  }

  Ward ward_;
};

}  // namespace

struct Actors::State {
  explicit State(unsigned threads) : config(threads), system(config) {}
  Config config;
  caf::actor_system system;
  std::vector<caf::actor> supervisors;
};

Actors::Actors(unsigned threads) : state_(std::make_unique<State>(threads)) {}

Actors::~Actors() {
  for (const caf::actor& supervisor : state_->supervisors) {
    caf::anon_send_exit(supervisor, caf::exit_reason::user_shutdown);
  }
}

caf::actor_system& Actors::system() { return state_->system; }

void Actors::supervise(std::string name, std::function<caf::actor()> start, RestartBudget budget,
                       std::function<void(const std::string&)> give_up) {
  caf::actor first = start();
  state_->supervisors.push_back(system().spawn<Supervisor>(
      Ward{std::move(name), std::move(start), std::move(budget), std::move(give_up), std::move(first)}));
}

}  // namespace rt::service
