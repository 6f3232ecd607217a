/// Tells the caller and the dashboard how a training stands.
#pragma once

#include <rt/api/runs.hpp>

#include "entrant.hpp"

namespace rt::bagging {

Standing standing_of(const Entrant& entrant);

/// Best first. Equals keep their order.
void rank(std::vector<Standing>& standings, learn::Metric metric);

class Board {
 public:
  struct Listeners {
    std::function<void(const Progress&)> on_progress{};
    std::function<void(const std::vector<Standing>&)> on_leaderboard{};
    std::function<void(const std::string&)> on_notice{};
  };

  Board(const std::string& run, learn::Metric metric, Listeners listeners);

  /// Gives a row to an entrant, which must outlive every later `refresh`.
  void list(const Entrant& entrant) { entrants_.push_back(&entrant); }

  void tell(const Progress& progress);
  /// Passes on a sentence, unless it has been said before.
  void note(const std::string& notice);
  const std::vector<std::string>& notices() const { return notices_; }

  /// Shows the entrants as they stand, a few times a second at most.
  void refresh();
  void show(const std::vector<Standing>& standings);
  void show(const std::vector<Importance>& importances) const;

 private:
  Run run_;
  learn::Metric metric_;
  Listeners listeners_;
  std::vector<const Entrant*> entrants_;
  /// The newest first.
  std::deque<Progress> folds_;
  std::map<std::string, int> finished_;
  std::vector<std::string> notices_;
  double shown_at_ = 0;
};

}  // namespace rt::bagging
