// Choosing how to put models together, from their out-of-fold predictions alone.
#pragma once

#include <rt/learn/metrics.hpp>

#include <functional>
#include <span>
#include <vector>

namespace rt::learn {

/// What predictions are judged against.
struct Goal {
  Metric metric = Metric::accuracy;
  std::span<const double> labels{};
  /// One for each row, or none.
  std::span<const float> weights{};

  double score(const Predictions& predictions) const {
    return learn::score(metric, labels, predictions, weights);
  }
  /// Of predictions for only these rows. NaN if there are none.
  double score(std::span<const std::uint32_t> rows, const Predictions& predictions) const;
  double merit(const Predictions& predictions) const { return learn::merit(metric, score(predictions)); }
};

/// A weight for each candidate; they add up to 1, and many are 0. Each round adds the candidate that helps
/// most, which may be one that is in already, and the best round is kept. `should_stop` is asked after each
/// round.
///
/// For accuracy, what must improve is the squared error of the probabilities. Folds stop at the round with
/// most right answers, so each model has a lead in those that is luck, and that any blend would lose.
std::vector<double> select_weights(const Goal& goal, std::span<const Predictions* const> candidates,
                                   const std::function<bool()>& should_stop = {});

/// The weighted sum of predictions for the same rows. A part whose weight is 0 is not read.
Predictions blend(std::span<const Predictions* const> parts, std::span<const double> weights);

/// The probability that the second of two classes must exceed to be chosen, unless one is tuned.
inline constexpr double even_threshold = 0.5;

/// Whether the metric scores the chosen class, so that a threshold changes it.
bool scores_decisions(Metric metric);

/// The threshold that scores best. It is `even_threshold` unless there are two classes, and tuning on some
/// rows also helps on the others.
double tune_threshold(const Goal& goal, const Predictions& predictions);

/// The class that a row of probabilities stands for. The threshold counts only between two classes.
std::size_t chosen_class(std::span<const double> probabilities, double threshold);

/// `goal.score`, with classes chosen by `threshold`.
double score_at(const Goal& goal, const Predictions& predictions, double threshold);

}  // namespace rt::learn
