/// How many workers train, and with what.
#pragma once

#include <rt/boosting/train.hpp>

#include "deal.hpp"

namespace rt::boosting {

/// What a node can give.
struct Room {
  std::string node;
  double cpus = 0;
  double gpus = 0;
};

struct Staffing {
  int workers = 0;
  double cpus = 0;
  /// Set if all belong on the one node that has the rows.
  std::string node{};

  bool operator==(const Staffing&) const = default;
};

/// Nothing if the workers that `options` ask for do not fit. There are never more of them than rows.
std::optional<Staffing> staff(std::span<const Pile> piles, std::vector<Room> rooms,
                              const TrainOptions& options);

}  // namespace rt::boosting
