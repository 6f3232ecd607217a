#pragma once

#include <rt/learn/schema.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace rt::learn {

/// For each row, the probabilities of `Schema::classes` in order, or the one value of a regression.
struct Predictions {
  std::size_t outputs = 1;
  /// Row after row, `outputs` numbers each.
  std::vector<double> values{};

  std::size_t rows() const { return outputs == 0 ? 0 : values.size() / outputs; }
  std::span<const double> row(std::size_t index) const { return {values.data() + index * outputs, outputs}; }

  bool operator==(const Predictions&) const = default;
};

/// The index of the highest probability; the first of them in a tie.
std::size_t likeliest_class(std::span<const double> probabilities);

/// One row of predictions as text: the likeliest class as the training table has it, or the number.
std::string label_text(const Schema& schema, std::span<const double> prediction);

}  // namespace rt::learn
