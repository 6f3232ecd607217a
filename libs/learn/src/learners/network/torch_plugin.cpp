// The layers are small, so a step's time would go to autograd's graph, to allocation and to a handful of
// calls for each of the optimiser's tensors. Here the backward pass is written out, the buffers are kept, and
// Adam sees one tensor.
#include "torch_plugin.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ops/_softmax.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/index_select.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/native_batch_norm.h>
#include <ATen/ops/native_batch_norm_backward.h>
#include <ATen/ops/sqrt.h>
#include <ATen/ops/sum.h>
#include <ATen/ops/threshold_backward.h>
#include <ATen/ops/zeros.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace rt::learn::learners {
namespace {

using at::Tensor;

constexpr double norm_momentum = 0.1;
constexpr double norm_epsilon = 1e-5;

template <class Number>
Tensor borrow(const Number* values, at::IntArrayRef sizes) {
  return at::from_blob(const_cast<Number*>(values), sizes, c10::CppTypeToScalarType<Number>::value);
}

/// Drawing a mask would take longer than the layer it is for, so each is a random window on one long draw.
class Dropout {
 public:
  Dropout(double share, std::int64_t largest_mask, std::uint64_t seed, at::Device device) : random_(seed) {
    if (share == 0) return;
    std::vector<float> draws(largest_mask + windows);
    for (float& draw : draws) {
      draw = static_cast<double>(random_()) < share * 0x1p64 ? 0 : static_cast<float>(1 / (1 - share));
    }
    draws_ = borrow(draws.data(), {largest_mask + windows}).to(device, at::kFloat, false, true);
  }

  /// Drops some of `values`, and returns the mask for `repeat`.
  Tensor apply(const Tensor& values) {
    if (!draws_.defined()) return {};
    Tensor mask =
        draws_.as_strided(values.sizes(), values.strides(), static_cast<std::int64_t>(random_() % windows));
    values.mul_(mask);
    return mask;
  }

  static void repeat(const Tensor& mask, const Tensor& gradients) {
    if (mask.defined()) gradients.mul_(mask);
  }

 private:
  static constexpr std::int64_t windows = 1 << 15;

  std::mt19937_64 random_;
  Tensor draws_;
};

/// Views of the parameters and of their gradients.
struct Slice {
  Tensor values;
  Tensor gradients;
};

/// Linear; and unless it is the last, ReLU, perhaps batch normalisation, and dropout.
struct Layer {
  Slice weights, biases, scales, shifts;
  Tensor running_mean, running_variance;
  /// Of the current batch.
  Tensor activations, outputs, mean, inverse_deviation, mask, gradients;

  bool normalises() const { return running_mean.defined(); }
};

/// libtorch sets OpenMP's own count, which would also cap a booster that runs on this thread later.
class ThreadCount {
 public:
  explicit ThreadCount(int threads) { at::set_num_threads(threads); }
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;
  ~ThreadCount() { at::set_num_threads(before_); }

 private:
  int before_ = at::get_num_threads();
};

class Trainer {
 public:
  explicit Trainer(const TorchPlan& plan)
      : plan_(plan),
        device_(plan.on_gpu ? at::kCUDA : at::kCPU),
        layers_(plan.layers),
        dropout_(plan.dropout, plan.batch_rows * *std::max_element(plan.widths, plan.widths + plan.layers),
                 plan.seed, device_),
        embedding_dropout_(plan.embedding_dropout, plan.batch_rows * plan.embedded_inputs, ~plan.seed,
                           device_) {
    std::int64_t normalised = 0;
    plain_parameters_ = plan.embedding_parameters;
    for (std::int64_t i = 0; i < plan.layers; ++i) {
      plain_parameters_ += (std::int64_t{plan.widths[i]} + 1) * plan.widths[i + 1];
      if (i > 0 && plan.batch_norm) normalised += plan.widths[i];
    }
    for (Tensor* whole : {&all_.values, &all_.gradients, &means_, &squares_, &roots_}) {
      *whole = zeros({plain_parameters_ + 2 * normalised});
    }
    all_.values.narrow(0, 0, plain_parameters_).copy_(borrow(plan.initial_parameters, {plain_parameters_}));
    inputs_ = zeros({plan.batch_rows, plan.widths[0]});
    embedded_ = zeros({plan.batch_rows, plan.embedded_inputs});
    lay_out();
  }

  void step(const TorchBatch& batch) {
    const Tensor indices = borrow(batch.embedded, {embedded_.numel()}).to(device_);
    const Tensor embedding_mask = gather_inputs(batch, indices);
    forward();
    differentiate_loss(batch);
    backward();
    if (plan_.embedded_inputs > 0) {
      const Layer& first = layers_.front();
      at::mm_out(embedded_, first.gradients, first.weights.values.narrow(0, 0, plan_.embedded_inputs).t());
      Dropout::repeat(embedding_mask, embedded_);
      embeddings_.gradients.zero_().index_add_(0, indices, embedded_.view(-1));
    }
    adam(batch);
    if (batch.average_share == 0) return;
    if (!average_.defined()) average_ = all_.values.clone();
    average_.mul_(1 - batch.average_share).add_(all_.values, batch.average_share);
  }

  void read(float* parameters) const {
    const Tensor plain =
        (average_.defined() ? average_ : all_.values).narrow(0, 0, plain_parameters_).clone();
    const auto copy_of = [&](const Tensor& view) {
      return plain.as_strided(view.sizes(), view.strides(), view.storage_offset());
    };
    for (std::size_t i = 0; i + 1 < layers_.size() && plan_.batch_norm; ++i) {
      const Layer& layer = layers_[i];
      const Tensor factors = layer.scales.values.div(layer.running_variance.add(norm_epsilon).sqrt());
      const Tensor offsets = layer.shifts.values.sub(layer.running_mean.mul(factors));
      const Tensor weights = copy_of(layers_[i + 1].weights.values);
      copy_of(layers_[i + 1].biases.values).addmv_(weights.t(), offsets);
      weights.mul_(factors.unsqueeze(1));
    }
    borrow(parameters, {plain_parameters_}).copy_(plain);
  }

 private:
  Tensor zeros(at::IntArrayRef sizes) const { return at::zeros(sizes, at::TensorOptions(device_)); }

  void lay_out() {
    std::int64_t used = 0;
    const auto take = [&](at::IntArrayRef sizes) {
      const std::int64_t count = c10::multiply_integers(sizes);
      const std::int64_t first = std::exchange(used, used + count);
      return Slice{all_.values.narrow(0, first, count).view(sizes),
                   all_.gradients.narrow(0, first, count).view(sizes)};
    };
    embeddings_ = take({plan_.embedding_parameters});
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const std::int64_t width = plan_.widths[i + 1];
      layers_[i].weights = take({plan_.widths[i], width});
      layers_[i].biases = take({width});
      layers_[i].activations = layers_[i].outputs = zeros({plan_.batch_rows, width});
      layers_[i].gradients = zeros({plan_.batch_rows, width});
    }
    for (std::size_t i = 0; i + 1 < layers_.size() && plan_.batch_norm; ++i) {
      const std::int64_t width = plan_.widths[i + 1];
      layers_[i].scales = take({width});
      layers_[i].scales.values.fill_(1);
      layers_[i].shifts = take({width});
      layers_[i].running_mean = zeros({width});
      layers_[i].running_variance = zeros({width}).fill_(1);
    }
  }

  /// Returns the embeddings' dropout mask.
  Tensor gather_inputs(const TorchBatch& batch, const Tensor& indices) {
    const std::int64_t numbers = inputs_.size(1) - plan_.embedded_inputs;
    inputs_.narrow(1, plan_.embedded_inputs, numbers)
        .copy_(borrow(batch.numbers, {plan_.batch_rows, numbers}));
    if (plan_.embedded_inputs == 0) return {};
    Tensor flat = embedded_.view(-1);
    at::index_select_out(flat, embeddings_.values, 0, indices);
    Tensor mask = embedding_dropout_.apply(embedded_);
    inputs_.narrow(1, 0, plan_.embedded_inputs).copy_(embedded_);
    return mask;
  }

  const Tensor& inputs_of(std::size_t layer) const {
    return layer == 0 ? inputs_ : layers_[layer - 1].outputs;
  }

  void forward() {
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      Layer& layer = layers_[i];
      at::addmm_out(layer.activations, layer.biases.values, inputs_of(i), layer.weights.values);
      if (i + 1 == layers_.size()) break;
      layer.activations.relu_();
      if (layer.normalises()) {
        std::tie(layer.outputs, layer.mean, layer.inverse_deviation) = at::native_batch_norm(
            layer.activations, layer.scales.values, layer.shifts.values, layer.running_mean,
            layer.running_variance, true, norm_momentum, norm_epsilon);
      }
      layer.mask = dropout_.apply(layer.outputs);
    }
  }

  void differentiate_loss(const TorchBatch& batch) {
    Layer& last = layers_.back();
    if (plan_.loss == Loss::cross_entropy) {
      at::_softmax_out(last.gradients, last.outputs, 1, false);
    } else {
      last.gradients.copy_(last.outputs);
    }
    last.gradients.sub_(borrow(batch.targets, last.outputs.sizes()).to(device_));
    if (plan_.loss == Loss::absolute_error) last.gradients.sign_();
    last.gradients.mul_(borrow(batch.weights, {plan_.batch_rows, 1}).to(device_));
  }

  void backward() {
    for (std::size_t i = layers_.size(); i-- > 0;) {
      Layer& layer = layers_[i];
      if (i + 1 < layers_.size()) backward_through_activation(layer);
      at::mm_out(layer.weights.gradients, inputs_of(i).t(), layer.gradients);
      at::sum_out(layer.biases.gradients, layer.gradients, at::IntArrayRef{0});
      if (i > 0) at::mm_out(layers_[i - 1].gradients, layer.gradients, layer.weights.values.t());
    }
  }

  static void backward_through_activation(Layer& layer) {
    Dropout::repeat(layer.mask, layer.gradients);
    Tensor gradients = layer.gradients;
    if (layer.normalises()) {
      const auto [of_activations, of_scales, of_shifts] = at::native_batch_norm_backward(
          gradients, layer.activations, layer.scales.values, layer.running_mean, layer.running_variance,
          layer.mean, layer.inverse_deviation, true, norm_epsilon, {true, true, true});
      layer.scales.gradients.copy_(of_scales);
      layer.shifts.gradients.copy_(of_shifts);
      gradients = of_activations;
    }
    at::threshold_backward_out(layer.gradients, gradients, layer.activations, 0);
  }

  void adam(const TorchBatch& batch) {
    if (plan_.decouples_decay) {
      all_.values.mul_(1 - batch.learning_rate * plan_.weight_decay);
    } else {
      all_.gradients.add_(all_.values, plan_.weight_decay);
    }
    means_.mul_(batch.momentum).add_(all_.gradients, 1 - batch.momentum);
    squares_.mul_(plan_.square_momentum).addcmul_(all_.gradients, all_.gradients, 1 - plan_.square_momentum);
    // Both averages start at 0, and this much of that start is still in them.
    start_in_means_ *= batch.momentum;
    start_in_squares_ *= plan_.square_momentum;
    const double root = std::sqrt(1 - start_in_squares_);
    at::sqrt_out(roots_, squares_).add_(plan_.epsilon * root);
    all_.values.addcdiv_(means_, roots_, -batch.learning_rate * root / (1 - start_in_means_));
  }

  /// Its pointers are good only during the constructor.
  TorchPlan plan_;
  ThreadCount threads_{plan_.threads};
  at::Device device_;
  std::vector<Layer> layers_;
  Dropout dropout_, embedding_dropout_;
  /// Those of batch normalisation come after these.
  std::int64_t plain_parameters_ = 0;
  Slice all_, embeddings_;
  Tensor inputs_, embedded_;
  Tensor means_, squares_, roots_, average_;
  double start_in_means_ = 1, start_in_squares_ = 1;
};

/// Runs `work` without autograd's bookkeeping, and turns an exception into a text. The averages of a unit
/// that is never active decay into denormal numbers, which take some processors a hundred times as long.
template <class Work>
const char* guarded(Work work) {
  thread_local std::string failure;
  const c10::InferenceMode without_autograd;
  at::globalContext().setFlushDenormal(true);
  failure.clear();
  try {
    work();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  at::globalContext().setFlushDenormal(false);
  return failure.empty() ? nullptr : failure.c_str();
}

constexpr TorchApi api{
    .has_gpu = [] { return at::hasCUDA(); },
    .create = [](const TorchPlan* plan,
                 void** trainer) { return guarded([&] { *trainer = new Trainer(*plan); }); },
    .step =
        [](void* trainer, const TorchBatch* batch) {
          return guarded([&] { static_cast<Trainer*>(trainer)->step(*batch); });
        },
    .read =
        [](void* trainer, float* parameters) {
          return guarded([&] { static_cast<Trainer*>(trainer)->read(parameters); });
        },
    .destroy = [](void* trainer) { delete static_cast<Trainer*>(trainer); },
};

}  // namespace

const TorchApi* rt_torch_api_1() { return &api; }

}  // namespace rt::learn::learners
