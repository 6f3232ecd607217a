/// Any libtorch module as a federated model.
///
///     std::unique_ptr<Model> make(const Task& task) {
///       return from_module([&] { return torch::nn::Linear(task.shape[0], task.classes); }, task);
///     }
#pragma once

#include <torch/cuda.h>
#include <torch/nn/utils/clip_grad.h>
#include <torch/optim/adam.h>
#include <torch/serialize.h>
#include <torch/utils.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <rt/federated/model.hpp>

namespace rt::federated {

/// Trains by cross entropy. `forward` gives a score for each class; or with no labels, for each token's
/// successor.
class TorchModel : public Model {
 public:
  using Named = std::vector<std::pair<std::string, torch::Tensor>>;
  struct Parts {
    /// Parameters and buffers, already on `device_for(task)`.
    Named state;
    std::function<torch::Tensor(const torch::Tensor&)> forward;
    std::function<void(bool)> set_training;
  };

  static torch::Device device_for(const Task& task) {
    return task.has_gpu && torch::cuda::is_available() ? torch::kCUDA : torch::kCPU;
  }

  TorchModel(Parts parts, Task task)
      : parts_(std::move(parts)), task_(std::move(task)), device_(device_for(task_)) {
    for (const auto& [name, tensor] : parts_.state) {
      if (tensor.requires_grad()) parameters_.push_back(tensor);
      tensor.is_floating_point() ? weights_.push_back(tensor)
                                 : void(counters_.emplace_back(tensor, tensor.clone()));
    }
  }

  std::vector<int64_t> layers() override {
    std::vector<int64_t> sizes;
    sizes.reserve(weights_.size());
    for (const torch::Tensor& tensor : weights_) sizes.push_back(tensor.numel());
    return sizes;
  }

  void get(std::span<float> weights) override {
    for_layers(weights.data(), [](torch::Tensor& own, const torch::Tensor& given) { given.copy_(own); });
  }

  void set(std::span<const float> weights) override {
    for_layers(const_cast<float*>(weights.data()),
               [](torch::Tensor& own, const torch::Tensor& given) { own.copy_(given); });
    // Or they would tell of the clients that this process has played before.
    for (auto& [counter, first] : counters_) counter.copy_(first);
  }

  Tally train(const Samples& samples, const Lesson& lesson) override {
    parts_.set_training(true);
    torch::manual_seed(lesson.seed);
    std::mt19937_64 random(lesson.seed);
    std::vector<int64_t> order(samples.count);
    std::iota(order.begin(), order.end(), 0);
    Stepper stepper(parameters_, lesson);
    Tally tally;
    for (int64_t epoch = 0; epoch < lesson.epochs; ++epoch) {
      for (size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random() % i]);
      const int64_t count = std::min(samples.count, lesson.max_samples);
      const torch::Tensor chosen = torch::from_blob(order.data(), {count}, torch::kLong);
      const auto [inputs, targets] = prepare(samples, chosen);
      for (int64_t first = 0; first < count; first += lesson.batch_size) {
        const int64_t size = std::min(lesson.batch_size, count - first);
        const auto [scores, wanted] = score(inputs.narrow(0, first, size), targets.narrow(0, first, size));
        if (wanted.numel() == 0) continue;
        const torch::Tensor loss = torch::cross_entropy_loss(scores, wanted);
        loss.backward();
        stepper.step();
        tally.loss += loss.item<double>() * static_cast<double>(wanted.numel());
        tally.answers += static_cast<double>(wanted.numel());
      }
    }
    return tally;
  }

  Tally evaluate(const Samples& samples) override {
    parts_.set_training(false);
    const torch::NoGradGuard no_gradients;
    const auto [inputs, targets] = prepare(samples, {});
    const auto [scores, wanted] = score(inputs, targets);
    const auto answers = static_cast<double>(wanted.numel());
    return answers == 0 ? Tally{}
                        : Tally{torch::cross_entropy_loss(scores, wanted).item<double>() * answers,
                                scores.argmax(1).eq(wanted).sum().item<double>(), answers};
  }

  /// A state dictionary, which `torch.load` reads.
  std::string save() override {
    c10::Dict<std::string, torch::Tensor> state;
    for (const auto& [name, tensor] : parts_.state) state.insert(name, tensor.detach().cpu());
    const std::vector<char> bytes = torch::pickle_save(state);
    return {bytes.begin(), bytes.end()};
  }

  std::string notice() override {
    return task_.has_gpu && device_.is_cpu()
               ? "this libtorch cannot use the GPU that it was granted, so the clients train on CPUs"
               : "";
  }

 private:
  /// One client's optimiser.
  class Stepper {
   public:
    Stepper(std::vector<torch::Tensor>& parameters, const Lesson& lesson)
        : parameters_(parameters), lesson_(lesson), velocities_(parameters.size()) {
      for (size_t i = 0; i < parameters.size() && lesson.mu > 0; ++i)
        starts_.push_back(parameters[i].detach().clone());
      if (lesson.uses_adam)
        adam_ = std::make_unique<torch::optim::Adam>(
            parameters, torch::optim::AdamOptions(lesson.rate).weight_decay(lesson.weight_decay));
    }

    void step() {
      const torch::NoGradGuard no_gradients;
      for (size_t i = 0; i < starts_.size(); ++i) {
        if (parameters_[i].grad().defined())
          parameters_[i].grad().add_(parameters_[i] - starts_[i], lesson_.mu);
      }
      if (lesson_.max_gradient_norm > 0)
        torch::nn::utils::clip_grad_norm_(parameters_, lesson_.max_gradient_norm);
      if (adam_) adam_->step();
      for (size_t i = 0; i < parameters_.size(); ++i) {
        torch::Tensor slope = std::exchange(parameters_[i].mutable_grad(), {});
        if (adam_ || !slope.defined()) continue;
        if (lesson_.weight_decay > 0) slope.add_(parameters_[i], lesson_.weight_decay);
        if (lesson_.momentum > 0)
          slope = velocities_[i] =
              velocities_[i].defined() ? velocities_[i].mul_(lesson_.momentum).add_(slope) : slope;
        parameters_[i].sub_(slope, lesson_.rate);
      }
    }

   private:
    std::vector<torch::Tensor>& parameters_;
    const Lesson& lesson_;
    std::vector<torch::Tensor> velocities_;
    std::vector<torch::Tensor> starts_;
    std::unique_ptr<torch::optim::Adam> adam_;
  };

  using Pair = std::pair<torch::Tensor, torch::Tensor>;

  void for_layers(float* weights, const std::function<void(torch::Tensor&, const torch::Tensor&)>& copy) {
    const torch::NoGradGuard no_gradients;
    for (torch::Tensor& own : weights_)
      copy(own, torch::from_blob(std::exchange(weights, weights + own.numel()), own.sizes()));
  }

  /// The inputs and the targets of the `chosen` samples, or of all.
  Pair prepare(const Samples& samples, const torch::Tensor& chosen) const {
    const auto take = [&](const void* data, std::vector<int64_t> shape, torch::Dtype type) {
      shape.insert(shape.begin(), samples.count);
      const torch::Tensor all = torch::from_blob(const_cast<void*>(data), shape, type);
      // Always a copy: the stored bytes cannot be written, and their alignment could change the rounding.
      return (chosen.defined() ? all.index_select(0, chosen) : all.clone()).to(device_);
    };
    torch::Tensor inputs =
        take(samples.features, task_.shape, samples.are_bytes ? torch::kUInt8 : torch::kFloat);
    inputs = task_.vocabulary > 0 ? inputs.to(torch::kLong)
             : samples.are_bytes  ? inputs.to(torch::kFloat).div_(255)
                                  : inputs;
    if (samples.labels == nullptr) return {inputs.slice(1, 0, -1), inputs.slice(1, 1)};
    return {inputs, take(samples.labels, {}, torch::kInt).to(torch::kLong)};
  }

  /// A row of scores for each answer, and the right ones.
  Pair score(const torch::Tensor& inputs, const torch::Tensor& targets) const {
    const torch::Tensor scores = parts_.forward(inputs);
    const int64_t needed = task_.classes > 0 ? task_.classes : task_.vocabulary;
    TORCH_CHECK(scores.dim() == targets.dim() + 1 && scores.size(-1) >= needed,
                "the model gives scores of shape ", scores.sizes(), " for samples of shape ", inputs.sizes(),
                ", where the data has ", needed, " classes");
    if (task_.classes > 0) return {scores, targets};
    const torch::Tensor real = targets.ne(0);
    return {scores.index({real}), targets.index({real})};
  }

  Parts parts_;
  Task task_;
  torch::Device device_;
  std::vector<torch::Tensor> parameters_;
  std::vector<torch::Tensor> weights_;
  /// Whole-number buffers, each with its first value.
  std::vector<Pair> counters_;
};

/// `make` returns a module's holder, such as `torch::nn::Sequential`, or a shared pointer to one with a
/// `forward`. It is called once libtorch has the task's seed.
template <class Make>
std::unique_ptr<Model> from_module(const Make& make, const Task& task) {
  torch::manual_seed(task.seed);
  auto module = make();
  module->to(TorchModel::device_for(task));
  TorchModel::Parts parts{{},
                          [module](const torch::Tensor& inputs) mutable { return module->forward(inputs); },
                          [module](bool is_on) mutable { module->train(is_on); }};
  for (const auto& named : {module->named_parameters(), module->named_buffers()}) {
    for (const auto& item : named) parts.state.emplace_back(item.key(), item.value());
  }
  return std::make_unique<TorchModel>(std::move(parts), task);
}

}  // namespace rt::federated
