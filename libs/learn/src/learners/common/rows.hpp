// Copies some rows of a dataset into the shapes that learners want.
#pragma once

#include <rt/learn/learner.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace rt::learn::learners {

using Rows = std::span<const std::uint32_t>;

/// The labels or weights of `rows`. Empty if `column` is.
template <class Number, class Stored>
std::vector<Number> gather(std::span<const Stored> column, Rows rows) {
  std::vector<Number> values(column.empty() ? 0 : rows.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Number>(column[rows[i]]);
  return values;
}

/// How many of the `ascending` values lie under `value`. Unlike `std::lower_bound`, it has no branch to
/// mispredict.
inline std::uint32_t count_under(std::span<const float> ascending, float value) {
  if (ascending.empty()) return 0;
  std::size_t first = 0;
  for (std::size_t size = ascending.size(); size > 1; size -= size / 2) {
    first += static_cast<std::size_t>(ascending[first + size / 2 - 1] < value) * (size / 2);
  }
  return first + (ascending[first] < value ? 1 : 0);
}

/// Row after row.
std::vector<float> gather_features(DatasetView data, Rows rows);

/// The values of one feature that are not missing, ascending.
std::vector<float> sorted_values(DatasetView data, Rows rows, std::size_t feature);

/// The mean and the standard deviation of some values; both 0 of none.
struct Moments {
  explicit Moments(std::span<const float> values);

  double mean = 0;
  double deviation = 0;
};

/// The weights of `rows`, scaled to a mean of 1 so that their unit does not matter. Empty without weights.
std::vector<float> relative_weights(DatasetView data, Rows rows);

/// What can be predicted without features: the share of each class among `rows`, or their mean.
std::vector<double> prior(DatasetView data, Rows rows);

/// How many numbers a booster predicts for a row. Of two classes it predicts only the second.
std::size_t raw_outputs(DatasetView data);

template <class Real>
void expand_binary(std::span<const Real> second_class, std::span<double> both) {
  for (std::size_t row = 0; row < second_class.size(); ++row) {
    both[2 * row + 1] = second_class[row];
    both[2 * row] = 1 - both[2 * row + 1];
  }
}

/// Throws an `Error` unless there is something to learn from.
void check_request(const FitRequest& request);

}  // namespace rt::learn::learners
