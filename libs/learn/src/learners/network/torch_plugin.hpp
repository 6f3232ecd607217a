// The line between rt and librt_torch.so, the only part that links libtorch. A job carries one side and finds
// the other on the node, so any change here needs a new number in the entry point's name.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rt::learn::learners {

enum class Loss : std::uint8_t { cross_entropy, squared_error, absolute_error };

/// A network's parameters are one array: the embeddings, then for each layer its weights, input by input,
/// and its biases. Every layer but the last ends in a ReLU.
struct TorchPlan {
  std::int64_t embedding_parameters = 0;
  /// How many of the inputs, the first ones, come from embeddings.
  std::int64_t embedded_inputs = 0;
  /// The number of inputs, and then the outputs of each layer.
  const std::uint32_t* widths = nullptr;
  std::int64_t layers = 0;
  const float* initial_parameters = nullptr;

  std::int64_t batch_rows = 0;
  Loss loss = Loss::cross_entropy;
  bool batch_norm = false;
  double dropout = 0;
  double embedding_dropout = 0;
  double weight_decay = 0;
  /// Whether the decay shrinks the weights directly, as in AdamW, or is added to their gradients.
  bool decouples_decay = false;
  double square_momentum = 0.999;
  double epsilon = 1e-8;

  std::uint64_t seed = 0;
  int threads = 1;
  bool on_gpu = false;
};

/// One step of Adam. Each array has `batch_rows` rows.
struct TorchBatch {
  /// For each embedded input, the parameter that it is.
  const std::int64_t* embedded = nullptr;
  /// The other inputs.
  const float* numbers = nullptr;
  /// One for each output.
  const float* targets = nullptr;
  /// What a row's loss is multiplied by.
  const float* weights = nullptr;
  double learning_rate = 0;
  double momentum = 0.9;
  /// Above 0: how far a moving average of the parameters moves towards them. `read` then gives that average.
  double average_share = 0;
};

/// The functions that return a text return null unless they fail.
struct TorchApi {
  bool (*has_gpu)();
  const char* (*create)(const TorchPlan* plan, void** trainer);
  const char* (*step)(void* trainer, const TorchBatch* batch);
  /// Writes the parameters, with any batch normalisation folded into the layer that follows it.
  const char* (*read)(void* trainer, float* parameters);
  void (*destroy)(void* trainer);
};

extern "C" [[gnu::visibility("default")]] const TorchApi* rt_torch_api_1();

}  // namespace rt::learn::learners
