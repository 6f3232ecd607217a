#include "learners/neighbours/voter.hpp"

#include "learners/common/link.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace rt::learn::learners {

constexpr std::size_t points_in_leaf = 20;

Voter::Voter(const Points& points, Rule rule)
    : points_(points), rule_(rule), index_(points.axes.size(), points, {points_in_leaf}) {}

bool Voter::predict(std::span<const float> row, const LeftOut& left_out, std::span<double> prediction) const {
  std::vector<float> place(points_.axes.size());
  for (std::size_t axis = 0; axis < place.size(); ++axis) place[axis] = points_.axes[axis].place(row);
  std::array<std::uint32_t, Rule::most_neighbours + 1> nearest;
  std::array<float, Rule::most_neighbours + 1> squared_distances;
  const std::size_t asked = rule_.neighbours + (left_out.point == UINT32_MAX ? 0 : 1);
  const std::size_t found = index_.knnSearch(place.data(), asked, nearest.data(), squared_distances.data());

  double wanted = rule_.neighbours;
  double total = 0;
  for (std::size_t i = 0; i < found && wanted > 0; ++i) {
    const Points::Point& point = points_.points[nearest[i]];
    const bool is_own = nearest[i] == left_out.point;
    const double rows = point.rows - (is_own ? 1 : 0);
    if (rows == 0) continue;
    // Where only some of a point's rows are among the nearest, each of them counts in part.
    double say = std::min(wanted / rows, 1.0);
    wanted -= rows;
    // An exact match outweighs all else, as in scikit-learn.
    if (rule_.weighs_by_distance) say /= std::max<double>(std::sqrt(squared_distances[i]), 1e-20);
    for (const Vote& vote : std::span(points_.votes).subspan(point.first_vote, point.votes)) {
      const bool has_own = is_own && vote.output == left_out.vote.output;
      prediction[vote.output] += say * (vote.amount - (has_own ? left_out.vote.amount : 0));
    }
    total += say * (point.weight - (is_own ? left_out.weight : 0));
  }
  if (!(total > 0)) return false;
  for (double& value : prediction) value /= total;
  if (prediction.size() > 1) apply_link(Link::shares, prediction);
  return true;
}

}  // namespace rt::learn::learners
