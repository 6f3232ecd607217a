#pragma once

#include <cstdint>
#include <span>

namespace rt::learn::learners {

/// How a row's sums become its prediction.
enum class Link : std::uint8_t {
  identity,       ///< One sum: a regression's value, or the probability of the second of two classes.
  exponential,    ///< One sum.
  logistic,       ///< One sum, for two classes.
  softmax,        ///< A sum for each class, like those below.
  shares,         ///< Each sum divided by their total.
  each_logistic,  ///< Each class against the rest, then as shares.
};

/// Turns the sums at the start of `row` into the prediction that fills it.
void apply_link(Link link, std::span<double> row);

}  // namespace rt::learn::learners
