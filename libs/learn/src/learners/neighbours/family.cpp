#include "learners/family.hpp"

#include "learners/common/link.hpp"
#include "learners/common/parallel.hpp"
#include "learners/neighbours/points.hpp"
#include "messages.hpp"

#include <nanoflann.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace rt::learn::learners {
namespace {

constexpr std::uint32_t most_neighbours = 1000;

constexpr std::array parameters{
    Parameter::whole("n_neighbors", 1, most_neighbours),
    Parameter::choice("weights", "uniform,distance"),
    Parameter::choice("scale", "auto,true,false"),
};

struct Rule {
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
  Voter(const Points& points, Rule rule)
      : points_(points), rule_(rule), index_(points.axes.size(), points, {20}) {}

  /// Adds to `prediction`, which starts as 0. False if there is no other row to ask.
  bool predict(std::span<const float> row, const LeftOut& left_out, std::span<double> prediction) const {
    std::vector<float> place(points_.axes.size());
    for (std::size_t axis = 0; axis < place.size(); ++axis) place[axis] = points_.axes[axis].place(row);
    std::array<std::uint32_t, most_neighbours + 1> nearest;
    std::array<float, most_neighbours + 1> squared_distances;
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

 private:
  const Points& points_;
  Rule rule_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Adaptor<float, Points>, Points> index_;
};

Rule rule_of(const Settings& settings) {
  return {static_cast<std::uint32_t>(settings.whole("n_neighbors", 5)), settings.is("weights", "distance")};
}

Points points_of(const Settings& settings, const FitRequest& request) {
  Scaling scaling = Scaling::unless_alike;
  if (settings.is("scale", "true")) scaling = Scaling::always;
  if (settings.is("scale", "false")) scaling = Scaling::never;
  return {request.data, request.train_rows, choose_axes(request.data, request.train_rows, scaling)};
}

std::vector<std::byte> save(const Points& points, Rule rule, const FitRequest& request) {
  ModelWriter writer(ModelKind::neighbours, request.data);
  writer.whole(rule.neighbours - 1);
  writer.whole(rule.weighs_by_distance ? 1 : 0);
  points.write(writer);
  request.on_progress({.round = 1, .best_round = 1});
  return std::move(writer).finish();
}

std::vector<std::byte> fit(const Settings& settings, const FitRequest& request) {
  return save(points_of(settings, request), rule_of(settings), request);
}

WholeFit fit_whole(const Settings& settings, const FitRequest& request) {
  const DatasetView data = request.data;
  const Rows rows = request.train_rows;
  const Points points = points_of(settings, request);
  const Voter voter(points, rule_of(settings));
  const std::vector<float> weights = relative_weights(data, rows);
  const std::vector<double> fallback = prior(data, rows);
  std::vector<double> values(rows.size() * data.outputs());
  const auto prediction_of = [&](std::size_t i) {
    return std::span(values).subspan(i * data.outputs(), data.outputs());
  };

  const std::size_t rows_between_asking = 256 * std::max(request.threads, 1);
  std::size_t done = 0;
  do {
    const std::size_t count = std::min(rows_between_asking, rows.size() - done);
    internal::in_parallel(count, request.threads, [&](std::size_t offset) {
      const std::size_t i = done + offset;
      const double weight = weights.empty() ? 1 : weights[i];
      const LeftOut own{points.point_of_row[i], weight, Points::vote_of(data, rows[i], weight)};
      if (!voter.predict(data.row(rows[i]), own, prediction_of(i)))
        std::ranges::copy(fallback, prediction_of(i).begin());
    });
    done += count;
  } while (done < rows.size() && !request.should_stop());
  if (done < rows.size()) {
    request.notify(
        cat({settings.model(), " was stopped before it had scored every row, so its score is too low"}));
  }
  for (; done < rows.size(); ++done) std::ranges::copy(fallback, prediction_of(done).begin());
  return {save(points, rule_of(settings), request), std::move(values)};
}

std::vector<double> predict(const PredictRequest& request) {
  ModelReader reader(ModelKind::neighbours, request);
  const Rule rule{reader.below(most_neighbours) + 1, reader.below(2) == 1};
  const Points points(reader, request.data);
  reader.expect_end();
  const Voter voter(points, rule);
  const std::size_t outputs = request.data.outputs();
  std::vector<double> values(request.rows.size() * outputs);
  internal::in_pieces(request.rows.size(), 256, request.threads, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      ModelReader::require(
          voter.predict(request.data.row(request.rows[i]), {}, {&values[i * outputs], outputs}));
    }
  });
  return values;
}

Estimate estimate(const Settings&, const Shape& shape) {
  double axes = 0;
  for (std::size_t feature = 0; feature < shape.data.features(); ++feature) {
    axes += shape.data.category_count(feature) == 0 ? 1 : 0;
  }
  if (axes == 0) axes = shape.features;
  // With each further axis a search looks at more points, until it looks at them all.
  const double visited = std::min(shape.rows, 60 * std::pow(1.3, std::min(axes, 100.0)));
  return {
      .memory_bytes = static_cast<std::uint64_t>(20e6 + shape.rows * (20 * axes + 16 * shape.outputs + 120)),
      .cpu_seconds = 1e-9 * shape.rows * visited * (axes + 8),
      .useful_threads = static_cast<int>(std::clamp(shape.rows * visited / 1e7, 1.0, 32.0))};
}

}  // namespace

constinit const Family neighbours_family{
    .parameters = parameters, .fit = fit, .fit_whole = fit_whole, .predict = predict, .estimate = estimate};

}  // namespace rt::learn::learners
