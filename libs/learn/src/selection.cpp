#include "messages.hpp"

#include <rt/learn/selection.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace rt::learn {
namespace {

constexpr int rounds = 25;
/// More numbers than this from each candidate would take time and change no weight.
constexpr std::size_t max_values = 1'000'000;

/// Every so many rows of a goal and its candidates.
struct Sample {
  std::vector<double> labels;
  std::vector<float> weights;
  std::vector<Predictions> candidates;

  Sample(const Goal& goal, std::span<const Predictions* const> all) {
    const std::size_t count = std::min(goal.labels.size(), max_values / all[0]->outputs);
    for (const Predictions* candidate : all) candidates.push_back({candidate->outputs});
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t row = index * goal.labels.size() / count;
      labels.push_back(goal.labels[row]);
      if (!goal.weights.empty()) weights.push_back(goal.weights[row]);
      for (std::size_t i = 0; i < all.size(); ++i) {
        std::vector<double>& values = candidates[i].values;
        values.insert(values.end(), all[i]->row(row).begin(), all[i]->row(row).end());
      }
    }
  }
};

/// The mean of `count` predictions, whose sum is `sum`, and one more.
void mean_with(const Predictions& sum, int count, const Predictions& added, Predictions& mean) {
  const double share = 1.0 / (count + 1);
  for (std::size_t i = 0; i < sum.values.size(); ++i)
    mean.values[i] = (sum.values[i] + added.values[i]) * share;
}

/// Less the squared distance of the probabilities from certainty of the right class.
double closeness(const Goal& goal, const Predictions& predictions) {
  double sum = 0;
  for (std::size_t row = 0; row < goal.labels.size(); ++row) {
    const std::span<const double> shares = predictions.row(row);
    const double squares = std::inner_product(shares.begin(), shares.end(), shares.begin(), 1.0);
    sum += (goal.weights.empty() ? 1 : goal.weights[row]) *
           (2 * shares[static_cast<std::size_t>(goal.labels[row])] - squares);
  }
  return sum;
}

/// The candidate that does most for `sum`, and the merit with it. Metrics that count rows often tie, and
/// then log loss decides.
std::pair<std::size_t, double> best_addition(const Goal& goal, const Predictions& sum, int count,
                                             const std::vector<Predictions>& candidates) {
  Predictions mean = sum;
  std::vector<double> merits;
  for (const Predictions& candidate : candidates) {
    mean_with(sum, count, candidate, mean);
    merits.push_back(goal.metric == Metric::accuracy ? closeness(goal, mean) : goal.merit(mean));
  }
  const double best = *std::max_element(merits.begin(), merits.end());
  if (sum.outputs > 1 && std::count(merits.begin(), merits.end(), best) > 1) {
    for (std::size_t i = 0; i < merits.size(); ++i) {
      const bool ties = merits[i] == best;
      if (ties) mean_with(sum, count, candidates[i], mean);
      merits[i] = ties ? Goal{Metric::log_loss, goal.labels, goal.weights}.merit(mean) : -HUGE_VAL;
    }
  }
  return {std::max_element(merits.begin(), merits.end()) - merits.begin(), best};
}

void check_alike(std::span<const Predictions* const> parts, std::size_t rows) {
  for (const Predictions* part : parts) {
    if (part->outputs == 0 || part->outputs != parts[0]->outputs ||
        part->values.size() != rows * part->outputs)
      throw Error("the predictions of an ensemble's models must be for the same rows and classes");
  }
}

}  // namespace

std::vector<double> select_weights(const Goal& goal, std::span<const Predictions* const> candidates,
                                   const std::function<bool()>& should_stop) {
  if (candidates.empty()) throw Error("an ensemble needs at least one model");
  check_alike(candidates, goal.labels.size());
  // This refuses labels that the predictions have no place for.
  goal.score(*candidates[0]);
  if (candidates.size() == 1) return {1};
  const Sample sample(goal, candidates);
  const Goal sampled{goal.metric, sample.labels, sample.weights};

  Predictions sum{candidates[0]->outputs, std::vector<double>(sample.candidates[0].values.size())};
  std::vector<double> picks(candidates.size());
  std::vector<double> weights;
  double best = 0;
  for (int round = 0; round < rounds; ++round) {
    const auto [pick, merit] = best_addition(sampled, sum, round, sample.candidates);
    for (std::size_t i = 0; i < sum.values.size(); ++i) sum.values[i] += sample.candidates[pick].values[i];
    ++picks[pick];
    if (round == 0 || merit > best) {
      best = merit;
      weights = picks;
      for (double& weight : weights) weight /= round + 1;
    }
    if (should_stop && should_stop()) break;
  }
  return weights;
}

Predictions blend(std::span<const Predictions* const> parts, std::span<const double> weights) {
  Predictions sum;
  bool is_first = true;
  for (std::size_t i = 0; i < parts.size() && i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    const Predictions& part = *parts[i];
    if (std::exchange(is_first, false)) sum = {part.outputs, std::vector<double>(part.values.size())};
    check_alike(std::array<const Predictions*, 2>{&sum, &part}, sum.rows());
    for (std::size_t k = 0; k < sum.values.size(); ++k) sum.values[k] += weights[i] * part.values[k];
  }
  return sum;
}

double Goal::score(std::span<const std::uint32_t> rows, const Predictions& predictions) const {
  std::vector<double> own_labels;
  std::vector<float> own_weights;
  for (const std::uint32_t row : rows) {
    own_labels.push_back(labels[row]);
    if (!weights.empty()) own_weights.push_back(weights[row]);
  }
  return rows.empty() ? NAN : learn::score(metric, own_labels, predictions, own_weights);
}

}  // namespace rt::learn
