// A trained network, as it is stored and as it predicts.
#pragma once

#include "learners/network/inputs.hpp"

namespace rt::learn::learners {

/// A regression's network predicts its label in standard deviations from the mean.
struct LabelScale {
  double mean = 0;
  double deviation = 1;
  /// Far from the training rows a network can predict anything, so predictions are held between these.
  double lowest = 0;
  double highest = 0;
};

struct Network {
  static constexpr std::uint32_t most_layers = 17;

  static Network read(const PredictRequest& request);
  std::vector<std::byte> write(DatasetView data) const;

  std::size_t parameter_count() const;
  std::vector<double> predict(DatasetView data, Rows rows, int threads) const;

  Inputs inputs;
  /// The number of inputs, and then the outputs of each layer.
  std::vector<std::uint32_t> widths{};
  LabelScale scale{};
  /// Laid out as `TorchPlan` says.
  std::vector<float> parameters{};
};

}  // namespace rt::learn::learners
