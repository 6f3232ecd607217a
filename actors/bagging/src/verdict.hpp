/// From finished tiers to the ensemble that is stored.
#pragma once

#include "lineup.hpp"

namespace rt::bagging {

/// Models on the features, and perhaps more on top of them.
struct Levels {
  std::unique_ptr<Lineup> base;
  std::unique_ptr<Lineup> top{};
  /// The entrants of `base` whose predictions `top` sees, in the order of `base`.
  std::vector<const Entrant*> feeders{};
};

/// A complete entrant, and its bag. The bag has no folds until they are wanted.
struct Finalist {
  const Lineup* tier;
  const Entrant* entrant;
  learn::Bag bag;
};

struct Verdict {
  std::vector<Finalist> finalists;
  learn::Predictions out_of_fold{};
  learn::Predictions test_predictions{};

  std::vector<learn::Bag> bags() const;
};

/// Weighs the complete entrants, of which there must be one.
Verdict weigh(const Levels& levels, Deadline deadline);

/// The model for when time ran out before any entrant was complete: the finished folds of the one that came
/// furthest, or else `learn::Baseline`. Throws if every entrant failed.
Training fall_back(const Lineup& tier, const learn::Schema& schema);

/// Replaces the folds of each finalist that has any by one model of all rows, as far as time allows. False if
/// none was replaced.
bool refit(Verdict& verdict, const Levels& levels, const TrainOptions& options, Deadline deadline);

}  // namespace rt::bagging
