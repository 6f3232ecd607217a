// A network with one hidden layer for two classes, trained by Adam on a dataset's numbers and categories.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <rt/learn/dataset.hpp>
#include <utility>

class Network {
 public:
  /// Every fifth row is for validation.
  Network(rt::learn::DatasetView data, int hidden) : data_(data), hidden_(hidden), units_(hidden) {
    size_t inputs = 1;
    for (size_t feature = 0; feature < data.features(); ++feature) {
      double sum = 0, squares = 0;
      for (size_t row = 0; row < data.rows(); ++row) {
        const float value = std::isnan(data.row(row)[feature]) ? 0 : data.row(row)[feature];
        sum += value / static_cast<double>(data.rows());
        squares += value * value / static_cast<double>(data.rows());
      }
      columns_.push_back(
          {inputs, static_cast<float>(sum), static_cast<float>(1 / std::sqrt(squares - sum * sum + 1e-9))});
      inputs += std::max<size_t>(1, data.category_count(feature));
    }
    output_ = inputs * hidden;
    weights_.resize(output_ + hidden + 1);
    for (float& weight : weights_) weight = std::normal_distribution<float>(0, 0.1F)(random_);
    gradient_ = mean_ = variance_ = std::vector<float>(weights_.size());
    for (uint32_t row = 0; row < data.rows(); ++row) (row % 5 == 4 ? validation_ : training_).push_back(row);
  }

  void train_epoch(float rate, float decay) {
    std::shuffle(training_.begin(), training_.end(), random_);
    for (size_t i = 0; i < training_.size(); ++i) {
      const uint32_t row = training_[i];
      const float error = 1 / (1 + std::exp(-forward(row))) - static_cast<float>(data_.labels()[row]);
      gradient_.back() += error;
      for (int unit = 0; unit < hidden_; ++unit) {
        gradient_[output_ + unit] += error * units_[unit];
        units_[unit] = units_[unit] > 0 ? error * weights_[output_ + unit] : 0;
      }
      for_inputs(row, [&](size_t at, float value) {
        for (int unit = 0; unit < hidden_; ++unit) gradient_[at + unit] += value * units_[unit];
      });
      if (i % batch == batch - 1) step(rate, decay);
    }
  }

  double accuracy() {
    const auto right = std::ranges::count_if(
        validation_, [&](uint32_t row) { return (forward(row) > 0) == (data_.labels()[row] == 1); });
    return static_cast<double>(right) / static_cast<double>(validation_.size());
  }

 private:
  static constexpr size_t batch = 128;

  struct Column {
    size_t input;
    float mean;
    float scale;
  };

  /// Visits the inputs that are not zero, each with the place of its weights.
  void for_inputs(uint32_t row, const auto& visit) const {
    visit(0, 1);
    for (size_t feature = 0; feature < columns_.size(); ++feature) {
      const float value = data_.row(row)[feature];
      const auto& [input, mean, scale] = columns_[feature];
      if (std::isnan(value)) continue;
      data_.category_count(feature) > 0 ? visit((input + static_cast<size_t>(value)) * hidden_, 1)
                                        : visit(input * hidden_, (value - mean) * scale);
    }
  }

  float forward(uint32_t row) {
    std::ranges::fill(units_, 0);
    for_inputs(row, [&](size_t at, float value) {
      for (int unit = 0; unit < hidden_; ++unit) units_[unit] += value * weights_[at + unit];
    });
    for (float& unit : units_) unit = std::max(unit, 0.0F);
    return std::inner_product(units_.begin(), units_.end(), &weights_[output_], weights_.back());
  }

  void step(float rate, float decay) {
    ++steps_;
    const auto corrected =
        static_cast<float>(rate * std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_)));
    for (size_t i = 0; i < weights_.size(); ++i) {
      const float slope = std::exchange(gradient_[i], 0) / batch + decay * weights_[i];
      mean_[i] += 0.1F * (slope - mean_[i]);
      variance_[i] += 0.001F * (slope * slope - variance_[i]);
      weights_[i] -= corrected * mean_[i] / (std::sqrt(variance_[i]) + 1e-8F);
      // Smaller numbers would be subnormal, which is slow.
      if (std::abs(weights_[i]) < 1e-12F) weights_[i] = mean_[i] = 0;
    }
  }

  rt::learn::DatasetView data_;
  int hidden_;
  std::vector<Column> columns_;
  std::vector<uint32_t> training_, validation_;
  std::vector<float> weights_, gradient_, mean_, variance_, units_;
  size_t output_ = 0;
  int steps_ = 0;
  std::mt19937 random_{1};
};
