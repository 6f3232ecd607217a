#pragma once

#include "learn/learner_library.hpp"
#include "learners/common/rounds.hpp"
#include "learners/network/inputs.hpp"
#include "learners/network/torch_plugin.hpp"

namespace rt::learn::learners {

inline constexpr LearnerLibrary torch_plugin{
    .title = "rt's libtorch plug-in",
    .file = "librt_torch.so",
    .variable = "RT_TORCH_PLUGIN",
    .remedy = "install libtorch-dev and libopenblas0-openmp, as scripts/setup does, and build again",
    .wanted = "a librt_torch.so of this version of rt"};

/// All in which the two networks differ.
struct Recipe {
  /// Of a feature, the commonest.
  std::size_t max_categories = 0;
  std::vector<std::uint32_t> hidden;
  /// The standard deviation that embeddings start with.
  double embedding_spread = 1;
  int epochs = 0;
  Patience patience;
  double learning_rate = 0;
  /// The rate rises for the first quarter of the epochs and then falls to nothing, against the momentum.
  bool has_one_cycle = false;
  /// At a constant rate the weights jitter, and their moving average predicts better than they do.
  bool averages_weights = false;
  /// Training fills in the network's shape, the seed and the device.
  TorchPlan plan;
};

std::vector<std::byte> train_network(const Recipe& recipe, const FitRequest& request);

}  // namespace rt::learn::learners
