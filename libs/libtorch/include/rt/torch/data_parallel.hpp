#pragma once

#include <torch/nn/module.h>
#include <torch/optim/optimizer.h>
#include <torch/serialize/archive.h>

#include <rt/collective.hpp>
#include <rt/torch/backward_pass.hpp>
#include <sstream>

namespace rt {

/// One member's copy of a model and its optimiser, which must outlive it. It is a state for
/// `rt::collective::elastic`.
class DataParallel {
 public:
  /// It is only for members of the same job to restore.
  struct Saved {
    std::vector<std::string> tensors;
    std::string optimizer;
    int64_t step = 0;
  };

  DataParallel(torch::nn::Module& module, torch::optim::Optimizer& optimizer, Averaging averaging = {})
      : module_(module), optimizer_(optimizer), averaging_(averaging) {
    if (const auto listed = optimized(); distinct(listed).size() < listed.size()) {
      throw InvalidArgument(
          "the optimiser lists a shared weight twice, and would update it twice: give it "
          "rt::distinct(model->parameters())");
    }
  }

  /// Gives every member the root's parameters, buffers, optimiser state and `step`. An elastic group does so
  /// by itself.
  void broadcast(int root = 0) {
    const std::vector<torch::Tensor> all = tensors();
    // Models with different numbers of tensors then disagree in this call, and not in some later one.
    std::vector<int64_t> counts(2 + all.size());
    std::string state = collective::rank() == root ? save_optimizer() : "";
    counts[0] = step;
    counts[1] = std::ssize(state);
    collective::broadcast(counts, root);
    step = counts[0];
    state.resize(counts[1]);
    collective::broadcast({state.data(), state.size(), collective::Type::bytes}, root);
    for (const torch::Tensor& tensor : all) {
      const torch::Tensor plain = tensor.detach().contiguous();
      detail::await_side_stream(plain);
      collective::broadcast({plain.data_ptr(), plain.nbytes(), collective::Type::bytes}, root);
      tensor.detach().copy_(plain);
    }
    if (collective::rank() != root) restore_optimizer(state);
  }

  /// As `loss.backward()`, and leaves every member with the same gradients. They include what plain backward
  /// passes have accumulated before it.
  void backward(const torch::Tensor& loss) {
    std::vector<torch::Tensor> trained = tensors();
    std::erase_if(trained,
                  [](const torch::Tensor& each) { return !each.requires_grad() || !each.is_leaf(); });
    detail::BackwardPass(std::move(trained), averaging_).run(loss);
  }

  Saved save() const {
    Saved saved{{}, save_optimizer(), step};
    for (const torch::Tensor& tensor : tensors()) saved.tensors.push_back(detail::bytes_of(tensor));
    return saved;
  }

  /// It drops the gradients, which may be half averaged.
  void restore(const Saved& saved) {
    const std::vector<torch::Tensor> all = tensors();
    if (saved.tensors.size() != all.size()) {
      throw InvalidArgument("the saved state has " + std::to_string(saved.tensors.size()) +
                            " tensors, and the model " + std::to_string(all.size()) +
                            ": every member must build the same model");
    }
    for (size_t index = 0; index < all.size(); ++index) {
      detail::fill_from(all[index], saved.tensors[index]);
      all[index].mutable_grad().reset();
    }
    restore_optimizer(saved.optimizer);
    step = saved.step;
  }

  /// Yours to count with. It is saved, restored and broadcast with the rest.
  int64_t step = 0;

 private:
  std::vector<torch::Tensor> optimized() const {
    std::vector<torch::Tensor> listed;
    for (const auto& group : optimizer_.param_groups())
      listed.insert(listed.end(), group.params().begin(), group.params().end());
    return listed;
  }

  /// Read anew each time, since layers may be added, frozen or moved between steps.
  std::vector<torch::Tensor> tensors() const {
    std::vector<torch::Tensor> all = module_.parameters();
    for (const auto& more : {optimized(), module_.buffers()}) all.insert(all.end(), more.begin(), more.end());
    return distinct(std::move(all));
  }

  // libtorch 1.13 loads neither a group's options, such as its learning rate, nor the absence of a state.

  std::string save_optimizer() const {
    torch::serialize::OutputArchive archive;
    optimizer_.save(archive);
    for (size_t index = 0; index < optimizer_.param_groups().size(); ++index) {
      torch::serialize::OutputArchive options(archive.compilation_unit());
      optimizer_.param_groups()[index].options().serialize(options);
      archive.write("rt_options_" + std::to_string(index), options);
    }
    std::ostringstream bytes;
    archive.save_to(bytes);
    return std::move(bytes).str();
  }

  void restore_optimizer(const std::string& bytes) {
    torch::serialize::InputArchive archive;
    archive.load_from(bytes.data(), bytes.size());
    optimizer_.state().clear();
    optimizer_.load(archive);
    for (size_t index = 0; index < optimizer_.param_groups().size(); ++index) {
      torch::serialize::InputArchive options;
      archive.read("rt_options_" + std::to_string(index), options);
      optimizer_.param_groups()[index].options().serialize(options);
    }
  }

  torch::nn::Module& module_;
  torch::optim::Optimizer& optimizer_;
  Averaging averaging_;
};

}  // namespace rt
