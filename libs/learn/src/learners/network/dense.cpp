#include "learners/network/dense.hpp"

#include <algorithm>
#include <cstring>

namespace rt::learn::learners {
namespace {

/// Two vectors of the widest instruction set.
constexpr std::size_t widest_tile = 32;

struct Product {
  const float* parameters;
  std::size_t depth;
  std::size_t stride;
  bool has_relu;
  const float* inputs;
  std::size_t input_stride;
  std::size_t rows;
  float* outputs;
};

/// A tile of `height` rows by two vectors stays in registers while the inputs pass.
template <class Vector, std::size_t height>
[[gnu::always_inline]] inline void multiply_tile(const Product& product, std::size_t row,
                                                 std::size_t column) {
  constexpr std::size_t lanes = sizeof(Vector) / sizeof(float);
  const float* const inputs = product.inputs + row * product.input_stride;
  const float* weights = product.parameters + column;
  Vector sums[height][2] = {};
  Vector pair[2];
  for (std::size_t k = 0;; ++k, weights += product.stride) {
    std::memcpy(&pair[0], weights, sizeof(Vector));
    std::memcpy(&pair[1], weights + lanes, sizeof(Vector));
    if (k == product.depth) break;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < height; ++i) {
      sums[i][0] += inputs[i * product.input_stride + k] * pair[0];
      sums[i][1] += inputs[i * product.input_stride + k] * pair[1];
    }
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < 2 * height; ++i) {
    Vector sum = sums[i / 2][i % 2] + pair[i % 2];
    if (product.has_relu) sum = sum < 0 ? 0 : sum;
    std::memcpy(product.outputs + (row + i / 2) * product.stride + column + i % 2 * lanes, &sum, sizeof sum);
  }
}

template <class Vector, std::size_t height>
[[gnu::always_inline]] inline void multiply(const Product& product) {
  static_assert(Dense::block_rows % height == 0);
  for (std::size_t column = 0; column < product.stride; column += 2 * sizeof(Vector) / sizeof(float)) {
    for (std::size_t row = 0; row < product.rows; row += height)
      multiply_tile<Vector, height>(product, row, column);
  }
}

using Floats4 [[gnu::vector_size(16)]] = float;

#ifdef __x86_64__
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;

[[gnu::target("avx512f")]] void multiply_avx512(const Product& product) { multiply<Floats16, 8>(product); }
[[gnu::target("avx2")]] void multiply_avx2(const Product& product) { multiply<Floats8, 4>(product); }
#endif

}  // namespace

Dense::Dense(std::span<const float> parameters, std::size_t inputs, std::size_t outputs, bool has_relu)
    : inputs_(inputs),
      stride_((outputs + widest_tile - 1) / widest_tile * widest_tile),
      has_relu_(has_relu),
      parameters_((inputs + 1) * stride_) {
  for (std::size_t k = 0; k <= inputs; ++k)
    std::copy_n(&parameters[k * outputs], outputs, &parameters_[k * stride_]);
}

void Dense::apply(const float* inputs, std::size_t input_stride, std::size_t rows, float* outputs) const {
  const Product product{parameters_.data(), inputs_, stride_, has_relu_, inputs, input_stride, rows, outputs};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return multiply_avx512(product);
  if (__builtin_cpu_supports("avx2")) return multiply_avx2(product);
#endif
  multiply<Floats4, 4>(product);
}

}  // namespace rt::learn::learners
