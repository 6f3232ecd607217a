// Asks the nearest points for a prediction.
#pragma once

#include "learners/neighbours/points.hpp"

#include <nanoflann.hpp>

namespace rt::learn::learners {

struct Rule {
  static constexpr std::uint32_t most_neighbours = 1000;

  std::uint32_t neighbours = 0;
  bool weighs_by_distance = false;
};

/// A training row that is to have no part in its own prediction.
struct LeftOut {
  std::uint32_t point = UINT32_MAX;
  double weight = 0;
  Vote vote{};
};

class Voter {
 public:
  Voter(const Points& points, Rule rule);

  /// Adds to `prediction`, which starts as 0. False if there is no other row to ask.
  bool predict(std::span<const float> row, const LeftOut& left_out, std::span<double> prediction) const;

 private:
  const Points& points_;
  Rule rule_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Adaptor<float, Points>, Points> index_;
};

}  // namespace rt::learn::learners
