// The kernels that pack, scale and convert. The tests also compile this file as C++, and run it on the CPU.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../kernels.hpp"

namespace rt::collective::device {
namespace {

template <class From, class To, class Convert>
__device__ void convert_segment(const Batch& batch, Convert convert) {
  const Segment segment = batch.segments[blockIdx.y];
  const auto* from = static_cast<const From*>(segment.from);
  auto* to = static_cast<To*>(segment.to);
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < segment.count; i += stride)
    to[i] = convert(from[i]);
}

/// The division is done in `Wide`.
template <class From, class To, class Wide>
__device__ void divide(const Batch& batch) {
  const auto divisor = static_cast<Wide>(batch.divisor);
  convert_segment<From, To>(batch,
                            [divisor](From x) { return static_cast<To>(static_cast<Wide>(x) / divisor); });
}

template <class Number, class Wide = Number>
__device__ void scale(const Batch& batch) {
  if (batch.divisor == 1) return convert_segment<Number, Number>(batch, [](Number x) { return x; });
  divide<Number, Number, Wide>(batch);
}

}  // namespace

extern "C" __global__ void rt_scale(const __grid_constant__ Batch batch) {
  switch (batch.type) {
    case Type::int8: return scale<int8_t, int32_t>(batch);
    case Type::bytes:
    case Type::uint8: return scale<uint8_t, uint32_t>(batch);
    case Type::int16: return scale<int16_t, int32_t>(batch);
    case Type::uint16: return scale<uint16_t, uint32_t>(batch);
    case Type::int32: return scale<int32_t>(batch);
    case Type::uint32: return scale<uint32_t>(batch);
    case Type::int64: return scale<int64_t>(batch);
    case Type::uint64: return scale<uint64_t>(batch);
    case Type::float16: return scale<__half, float>(batch);
    case Type::bfloat16: return scale<__nv_bfloat16, float>(batch);
    case Type::float32: return scale<float>(batch);
    case Type::float64: return scale<double>(batch);
  }
}

extern "C" __global__ void rt_narrow(const __grid_constant__ Batch batch) {
  divide<float, __half, float>(batch);
}

extern "C" __global__ void rt_widen(const __grid_constant__ Batch batch) {
  divide<__half, float, float>(batch);
}

}  // namespace rt::collective::device
