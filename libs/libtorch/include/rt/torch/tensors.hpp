/// Tensors as the buffers of collective calls, and as bytes.
#pragma once

#include <c10/core/impl/VirtualGuardImpl.h>
#include <torch/types.h>

#include <rt/collective/types.hpp>
#include <string>
#include <unordered_set>
#include <vector>

namespace rt {

/// Each tensor once, in order. `Module::parameters()` lists a shared weight as often as it is registered.
inline std::vector<torch::Tensor> distinct(std::vector<torch::Tensor> tensors) {
  std::unordered_set<const void*> seen;
  std::erase_if(tensors, [&](const torch::Tensor& each) {
    return !each.defined() || !seen.insert(each.unsafeGetTensorImpl()).second;
  });
  return tensors;
}

namespace detail {

inline collective::Type gradient_type(const torch::Tensor& tensor) {
  switch (tensor.scalar_type()) {
    case torch::kFloat16: return collective::Type::float16;
    case torch::kBFloat16: return collective::Type::bfloat16;
    case torch::kFloat32: return collective::Type::float32;
    case torch::kFloat64: return collective::Type::float64;
    default:
      throw InvalidArgument(std::string("gradients of type ") + c10::toString(tensor.scalar_type()) +
                            " cannot be averaged: keep the parameter as real floating-point numbers");
  }
}

/// A collective call waits for the work of a device's default stream, and knows of no other.
inline void await_side_stream(const torch::Tensor& tensor) {
  if (tensor.is_cpu()) return;
  const c10::impl::VirtualGuardImpl devices(tensor.device().type());
  const c10::Stream stream = devices.getStream(tensor.device());
  if (stream != devices.getDefaultStream(tensor.device())) stream.synchronize();
}

inline std::string bytes_of(const torch::Tensor& tensor) {
  const torch::Tensor plain = tensor.detach().cpu().contiguous();
  return {static_cast<const char*>(plain.data_ptr()), plain.nbytes()};
}

inline void fill_from(const torch::Tensor& tensor, const std::string& bytes) {
  if (bytes.size() != tensor.nbytes()) {
    throw InvalidArgument("a saved tensor has " + std::to_string(bytes.size()) + " bytes, and the model's " +
                          std::to_string(tensor.nbytes()) + ": every member must build the same model");
  }
  tensor.detach().copy_(
      torch::from_blob(const_cast<char*>(bytes.data()), tensor.sizes(), tensor.scalar_type()));
}

}  // namespace detail
}  // namespace rt
