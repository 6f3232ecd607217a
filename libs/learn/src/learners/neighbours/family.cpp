#include "learners/family.hpp"

#include "learners/common/parallel.hpp"
#include "learners/neighbours/voter.hpp"
#include "messages.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace rt::learn::learners {
namespace {

constexpr std::array parameters{
    Parameter::whole("n_neighbors", 1, Rule::most_neighbours),
    Parameter::choice("weights", "uniform,distance"),
    Parameter::choice("scale", "auto,true,false"),
};

Rule rule_of(const Settings& settings) {
  return {static_cast<std::uint32_t>(settings.whole("n_neighbors", 5)), settings.is("weights", "distance")};
}

/// Predictions for every `stride`th training row, by all the others.
struct LeftOneOut {
  std::vector<double> values;
  /// If it was told to stop, the rows that were left have the prior.
  bool is_whole = true;
};

LeftOneOut leave_one_out(const Points& points, Rule rule, const FitRequest& request, std::size_t stride) {
  const DatasetView data = request.data;
  const Rows rows = request.train_rows;
  const Voter voter(points, rule);
  const std::vector<float> weights = relative_weights(data, rows);
  const std::vector<double> fallback = prior(data, rows);
  const std::size_t count = rows.size() / stride;
  const std::size_t between_asking = 256 * std::max(request.threads, 1);
  LeftOneOut result{std::vector<double>(count * data.outputs())};
  for (std::size_t first = 0; first < count; first += between_asking) {
    result.is_whole = result.is_whole && (first == 0 || !request.should_stop());
    internal::in_parallel(std::min(between_asking, count - first), request.threads, [&](std::size_t offset) {
      const std::size_t i = (first + offset) * stride;
      const std::span prediction(&result.values[(first + offset) * data.outputs()], data.outputs());
      const double weight = weights.empty() ? 1 : weights[i];
      const LeftOut own{points.point_of_row[i], weight, Points::vote_of(data, rows[i], weight)};
      if (!result.is_whole || !voter.predict(data.row(rows[i]), own, prediction)) {
        std::ranges::copy(fallback, prediction.begin());
      }
    });
  }
  return result;
}

/// The squared error of the values, or of the probabilities, on a sample of the rows.
double sampled_error(const Points& points, Rule rule, const FitRequest& request) {
  constexpr std::size_t sample_rows = 2000;
  const std::size_t stride = request.train_rows.size() / sample_rows + 1;
  const std::vector<double> values = leave_one_out(points, rule, request, stride).values;
  const std::size_t outputs = request.data.outputs();
  double error = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const Vote truth = Points::vote_of(request.data, request.train_rows[at / outputs * stride], 1);
    const double miss = values[at] - (at % outputs == truth.output ? truth.amount : 0);
    error += miss * miss;
  }
  return error;
}

/// Standardising helps features of different units, and harms those that share one, as pixels do.
Points points_of(const Settings& settings, const FitRequest& request) {
  const auto placed = [&](bool standardised) {
    return Points(request.data, request.train_rows,
                  choose_axes(request.data, request.train_rows, standardised));
  };
  if (settings.is("scale", "true") || settings.is("scale", "false"))
    return placed(settings.is("scale", "true"));
  Points scaled = placed(true);
  const double scaled_error = sampled_error(scaled, rule_of(settings), request);
  if (request.should_stop()) return scaled;
  Points plain = placed(false);
  return sampled_error(plain, rule_of(settings), request) < scaled_error ? std::move(plain)
                                                                         : std::move(scaled);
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
  const Points points = points_of(settings, request);
  LeftOneOut predicted = leave_one_out(points, rule_of(settings), request, 1);
  if (!predicted.is_whole) {
    request.notify(
        cat({settings.model(), " was stopped before it had scored every row, so its score is too low"}));
  }
  return {save(points, rule_of(settings), request), std::move(predicted.values)};
}

std::vector<double> predict(const PredictRequest& request) {
  ModelReader reader(ModelKind::neighbours, request);
  const Rule rule{reader.below(Rule::most_neighbours) + 1, reader.below(2) == 1};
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
  const double visited = std::min(shape.rows, 200 * std::pow(1.15, std::min(axes, 100.0)));
  return {
      .memory_bytes = static_cast<std::uint64_t>(20e6 + shape.rows * (20 * axes + 16 * shape.outputs + 120)),
      .cpu_seconds = 1e-9 * shape.rows * visited * (axes + 8),
      .useful_threads = static_cast<int>(std::clamp(shape.rows * visited / 1e7, 1.0, 32.0))};
}

}  // namespace

constinit const Family neighbours_family{
    .parameters = parameters, .fit = fit, .fit_whole = fit_whole, .predict = predict, .estimate = estimate};

}  // namespace rt::learn::learners
