#include "learners/neighbours/points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rt::learn::learners {

float Axis::place(std::span<const float> row) const {
  if (std::isnan(row[feature])) return 0;
  return static_cast<float>(std::clamp<double>((row[feature] - centre) * factor, -farthest, farthest));
}

std::vector<Axis> choose_axes(DatasetView data, Rows rows, bool standardised) {
  bool has_numbers = false;
  for (std::size_t feature = 0; feature < data.features(); ++feature)
    has_numbers |= data.category_count(feature) == 0;
  std::vector<Axis> axes;
  for (std::uint32_t feature = 0; feature < data.features(); ++feature) {
    if (has_numbers && data.category_count(feature) > 0) continue;
    const std::vector<float> values = sorted_values(data, rows, feature);
    if (values.empty() || values.front() == values.back()) continue;
    const Moments moments(values);
    axes.push_back({feature, moments.mean, 1 / moments.deviation});
  }
  if (axes.empty()) return {Axis{.factor = 0}};
  if (!standardised) {
    // One factor for all changes no neighbour, and keeps every coordinate in range.
    const double least = std::ranges::min(axes, {}, &Axis::factor).factor;
    for (Axis& axis : axes) axis.factor = least;
  }
  return axes;
}

Vote Points::vote_of(DatasetView data, std::uint32_t row, double weight) {
  if (data.problem() == Problem::regression) return {0, weight * data.labels()[row]};
  return {static_cast<std::uint32_t>(data.labels()[row]), weight};
}

Points::Points(DatasetView data, Rows rows, std::vector<Axis> chosen_axes)
    : axes(std::move(chosen_axes)), point_of_row(rows.size()) {
  std::vector<float> places;
  places.reserve(rows.size() * axes.size());
  for (std::uint32_t row : rows) {
    for (const Axis& axis : axes) places.push_back(axis.place(data.row(row)));
  }
  const auto place_of = [&](std::size_t i) {
    return std::span(places).subspan(i * axes.size(), axes.size());
  };
  std::vector<std::uint32_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::uint32_t left, std::uint32_t right) {
    return std::ranges::lexicographical_compare(place_of(left), place_of(right));
  });

  const std::vector<float> weights = relative_weights(data, rows);
  for (std::size_t at = 0; at < order.size(); ++at) {
    const std::uint32_t i = order[at];
    if (at == 0 || !std::ranges::equal(place_of(i), place_of(order[at - 1]))) {
      points.push_back({.first_vote = votes.size()});
      coordinates.insert(coordinates.end(), place_of(i).begin(), place_of(i).end());
    }
    Point& point = points.back();
    const double weight = weights.empty() ? 1 : weights[i];
    const Vote vote = vote_of(data, rows[i], weight);
    const auto same =
        std::ranges::find(votes.begin() + point.first_vote, votes.end(), vote.output, &Vote::output);
    if (same != votes.end()) {
      same->amount += vote.amount;
    } else {
      votes.push_back(vote);
      ++point.votes;
    }
    ++point.rows;
    point.weight += weight;
    point_of_row[i] = points.size() - 1;
  }
}

void Points::write(ModelWriter& writer) const {
  writer.whole(axes.size());
  for (const Axis& axis : axes) {
    writer.whole(axis.feature);
    writer.real(axis.centre);
    writer.real(axis.factor);
  }
  writer.reals(coordinates);
  for (const Point& point : points) {
    writer.whole(point.rows);
    writer.real(point.weight);
    writer.whole(point.votes);
    for (const Vote& vote : std::span(votes).subspan(point.first_vote, point.votes)) {
      writer.whole(vote.output);
      writer.real(vote.amount);
    }
  }
}

Points::Points(ModelReader& reader, DatasetView data) : axes(reader.below(data.features() + 1)) {
  for (Axis& axis : axes)
    axis = {reader.below(data.features()), reader.real<double>(), reader.real<double>()};
  coordinates = reader.reals();
  ModelReader::require(!axes.empty() && !coordinates.empty() && coordinates.size() % axes.size() == 0);
  ModelReader::require(
      std::ranges::all_of(coordinates, [](float at) { return std::abs(at) <= Axis::farthest; }));
  points.resize(coordinates.size() / axes.size());
  for (Point& point : points) {
    point = {reader.below(UINT32_MAX), reader.real<double>(), votes.size(), reader.below(data.outputs() + 1)};
    for (std::uint32_t i = 0; i < point.votes; ++i) {
      votes.push_back({reader.below(data.outputs()), reader.real<double>()});
    }
  }
}

}  // namespace rt::learn::learners
