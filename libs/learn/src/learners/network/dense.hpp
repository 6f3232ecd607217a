// One layer of a network, for predicting. It takes less time than loading libtorch would.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace rt::learn::learners {

class Dense {
 public:
  /// `apply` works on a whole number of such blocks of rows.
  static constexpr std::size_t block_rows = 8;

  /// `parameters` has the weights, input by input, and then the biases.
  Dense(std::span<const float> parameters, std::size_t inputs, std::size_t outputs, bool has_relu);

  /// How far apart `apply` writes its rows.
  std::size_t stride() const { return stride_; }

  /// Each sum is taken in the order of the inputs, so every instruction set gives the same bits.
  void apply(const float* inputs, std::size_t input_stride, std::size_t rows, float* outputs) const;

 private:
  std::size_t inputs_;
  std::size_t stride_;
  bool has_relu_;
  /// Padded to `stride_`.
  std::vector<float> parameters_;
};

}  // namespace rt::learn::learners
