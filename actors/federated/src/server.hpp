#pragma once

#include "state.hpp"
#include "team.hpp"

namespace rt::federated {

/// A call's failure is a value, so that the user gets its words and no backtrace.
struct Step {
  Round round{};
  std::vector<std::string> notices{};
  std::string error{};
};

/// The actor that samples clients and steps the model. It loads no learning library, and needs no GPU.
class Server {
 public:
  /// A state with no weights is a fresh start.
  Server(Plan plan, State state);

  /// Hires the workers. At a fresh start it also evaluates the first model, if that is asked for.
  Step begin();
  Step next_round();
  State state() const { return state_; }
  int workers() const { return team_ ? static_cast<int>(team_->size()) : 0; }
  /// See `Model::save`.
  std::string model_file();

 private:
  /// `work` must change nothing until its last call on the team has returned.
  void with_team(const std::function<void(const Team&)>& work);
  Step attempt(const std::function<void(Round&)>& work);
  std::vector<Turn> sample(Round& round) const;
  Harvest gather(const std::vector<Turn>& turns, Round& round);
  void apply(Harvest harvest, Round& round);
  std::optional<Scores> evaluate(const std::vector<Stretch>& parts, Round& round);
  void judge(Round& round);
  void account(const std::vector<Turn>& turns, Round& round);

  Plan plan_;
  const Settings& settings_;
  Ref<Kit> kit_;
  State state_;
  std::optional<Team> team_;
  Arithmetic arithmetic_;
  std::optional<Accountant> accountant_;
  std::optional<Accountant> local_accountant_;
  uint32_t most_turns_ = 0;
  std::vector<std::string> notices_;
};

}  // namespace rt::federated
