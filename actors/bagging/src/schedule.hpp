/// Which fold of which model is trained next.
///
/// With no time limit all will be, so the longest goes first and the short ones fill the end. Under a limit,
/// the next is of the model that promises the ensemble most for the seconds that it still needs. A model's
/// first fold shows what it has to offer, and one that offers nothing waits until time is left over.
#pragma once

#include "entrant.hpp"

namespace rt::bagging {

class Schedule {
 public:
  Schedule(std::span<Entrant> entrants, learn::Goal goal, bool has_limit);

  /// The entrant whose first waiting fold is to start, or null if none waits.
  Entrant* next(double seconds_left, const std::vector<Node>& nodes) const;

  /// How long that fold may train, if the entrant's other folds are to get as long.
  double allowance(const Entrant& entrant, double seconds_left, const std::vector<Node>& nodes) const;

  /// Takes in the folds that have finished since the last call.
  void review();

 private:
  const Entrant* lead() const;
  double promise_of(size_t index) const;

  std::span<Entrant> entrants_;
  learn::Goal goal_;
  bool has_limit_;
  /// The complete entrants, mixed by least squares. It stands in for the ensemble at a sliver of the cost.
  learn::Predictions mix_;
  std::vector<bool> is_mixed_;
  /// The share of the mix's squared error that each entrant's finished folds would remove.
  std::vector<double> gains_;
};

}  // namespace rt::bagging
