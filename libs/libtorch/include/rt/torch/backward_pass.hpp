#pragma once

#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/function_hook.h>
#include <torch/csrc/autograd/variable.h>

#include <mutex>
#include <rt/collective/async.hpp>
#include <rt/torch/buckets.hpp>
#include <rt/torch/tensors.hpp>

namespace rt {

/// How the members' gradients are combined. Every member must have the same.
struct Averaging {
  /// Sends 32-bit gradients as 16-bit ones.
  bool fp16 = false;
  /// Combines by Adasum, a parameter at a time, in place of the mean.
  bool adasum = false;
  /// A bucket is sent once it has this much.
  size_t bucket_bytes = 4 << 20;
  /// Sends buckets while the backward pass runs.
  bool overlap = true;
};

namespace detail {

/// Averages the gradients of one backward pass, in place. Autograd calls its hooks on a thread for each
/// device.
class BackwardPass {
 public:
  BackwardPass(std::vector<torch::Tensor> parameters, const Averaging& averaging)
      : parameters_(std::move(parameters)),
        averaging_(averaging),
        queue_(plan_buckets(sizes_of(parameters_), averaging.bucket_bytes)),
        has_gradient_(parameters_.size()) {}
  BackwardPass(const BackwardPass&) = delete;

  /// Even after a failure, nothing may go on writing to the gradients.
  ~BackwardPass() {
    for (const auto& [accumulator, key] : hooks_) accumulator->del_post_hook(key);
    for (const Async<void>& call : calls_) get(when_any(call));
  }

  void run(const torch::Tensor& loss) {
    for (size_t index = 0; averaging_.overlap && index < parameters_.size(); ++index) {
      auto accumulator = torch::autograd::impl::grad_accumulator(parameters_[index]);
      hooks_.emplace_back(accumulator, accumulator->add_post_hook(std::make_unique<Hook>(*this, index)));
    }
    loss.backward();
    queue_.mark_all();
    send_complete_buckets();
    calls_.push_back(collective::async::allreduce(has_gradient_, collective::Op::max));
    for (const Async<void>& call : calls_) get(call);
    // So that the optimiser skips what no member used, as it would in one process.
    for (size_t index = 0; index < parameters_.size(); ++index) {
      if (has_gradient_[index] == 0) parameters_[index].mutable_grad().reset();
    }
  }

 private:
  struct Hook : torch::autograd::FunctionPostHook {
    Hook(BackwardPass& pass, size_t index) : pass(pass), index(index) {}
    std::vector<torch::Tensor> operator()(const std::vector<torch::Tensor>& outputs,
                                          const std::vector<torch::Tensor>&) override {
      pass.on_gradient(index);
      return outputs;
    }
    BackwardPass& pass;
    size_t index;
  };

  static std::vector<GradientSize> sizes_of(const std::vector<torch::Tensor>& parameters) {
    std::vector<GradientSize> sizes;
    sizes.reserve(parameters.size());
    for (const torch::Tensor& each : parameters) {
      const int device = each.is_cpu() ? 0 : each.device().index() + 1;
      sizes.push_back({each.nbytes(), device << 8 | static_cast<int>(gradient_type(each))});
    }
    return sizes;
  }

  void on_gradient(size_t index) {
    const std::lock_guard lock(mutex_);
    if (!queue_.mark(index)) {
      throw InvalidArgument(
          "a parameter got a gradient twice in one backward pass, as when that runs another inside it: set "
          "`overlap = false`");
    }
    await_side_stream(parameters_[index]);
    send_complete_buckets();
  }

  /// Gives it a gradient that lies in memory as every other member's does, and that nothing else is reading:
  /// autograd may have handed it a view of one that is still flowing to earlier layers.
  collective::Buffer prepare(size_t index) {
    const torch::Tensor parameter = parameters_[index].detach();
    torch::Tensor& gradient = parameters_[index].mutable_grad();
    has_gradient_[index] = gradient.defined() ? 1 : 0;
    if (!gradient.defined()) {
      gradient = torch::zeros_like(parameter);
    } else if (gradient.is_sparse()) {
      gradient = torch::empty_like(parameter).copy_(gradient.to_dense());
    } else if (gradient.strides() != parameter.strides() || !gradient.is_non_overlapping_and_dense() ||
               gradient.storage().use_count() > 1) {
      gradient = torch::empty_like(parameter).copy_(gradient);
    }
    return {gradient.data_ptr(), static_cast<size_t>(gradient.numel()), gradient_type(gradient)};
  }

  void send_complete_buckets() {
    while (const Bucket* bucket = queue_.take()) {
      std::vector<collective::Buffer> buffers;
      for (const size_t index : *bucket) buffers.push_back(prepare(index));
      await_side_stream(parameters_[bucket->front()]);
      const collective::Fusion fusion{averaging_.adasum ? collective::Op::adasum : collective::Op::mean,
                                      averaging_.fp16 && buffers.front().type == collective::Type::float32};
      calls_.push_back(collective::async::allreduce_fused(buffers, fusion));
    }
  }

  std::vector<torch::Tensor> parameters_;
  Averaging averaging_;
  std::vector<std::pair<std::shared_ptr<torch::autograd::Node>, uintptr_t>> hooks_;
  std::mutex mutex_;
  BucketQueue queue_;
  std::vector<uint8_t> has_gradient_;
  std::vector<Async<void>> calls_;
};

}  // namespace detail
}  // namespace rt
