/// A model as a simulation sees it. <rt/federated/torch.hpp> makes one of any libtorch module.
///
/// A built job meets the built-in models of a later release through these types, so they never change.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace rt::federated {

/// What a model is made for.
struct Task {
  /// Of one sample. For text it is the number of tokens.
  std::vector<int64_t> shape{};
  /// 0 if the samples have no labels, and each token is to be predicted from those before it.
  int64_t classes = 0;
  /// 0 unless the samples are text. Token 0 is padding, which follows the text, and 1 is any unknown one.
  int64_t vocabulary = 0;
  bool has_gpu = false;
  /// For the first weights.
  uint64_t seed = 0;
};

/// Samples, read in place.
struct Samples {
  int64_t count = 0;
  /// Floats; or if `are_bytes`, bytes that stand for 0 to 1.
  const void* features = nullptr;
  bool are_bytes = false;
  /// Null if there are none.
  const int32_t* labels = nullptr;
};

/// How to train on one client's samples.
struct Lesson {
  int64_t epochs = 1;
  int64_t batch_size = 10;
  /// An epoch ends once it has seen this many.
  int64_t max_samples = INT64_MAX;
  double rate = 0.01;
  double momentum = 0;
  double weight_decay = 0;
  bool uses_adam = false;
  /// Above 0, each batch's gradient is cut to this length.
  double max_gradient_norm = 0;
  /// FedProx: the pull toward the weights at the start.
  double mu = 0;
  /// For the order of the samples, and for dropout.
  uint64_t seed = 0;
};

/// Sums over the answers: one for each sample, or for each token that is predicted.
struct Tally {
  double loss = 0;
  double right = 0;
  double answers = 0;
};

/// Its weights are one run of floats, which may include such buffers as a batch norm's.
class Model {
 public:
  virtual ~Model() = default;
  /// The sizes of the weights' tensors, in their order.
  virtual std::vector<int64_t> layers() = 0;
  virtual void get(std::span<float> weights) = 0;
  virtual void set(std::span<const float> weights) = 0;
  /// The result must depend only on the weights and the arguments.
  virtual Tally train(const Samples& samples, const Lesson& lesson) = 0;
  virtual Tally evaluate(const Samples& samples) = 0;
  /// The content of a file for the user.
  virtual std::string save() = 0;
  /// What the user should be told, if anything.
  virtual std::string notice() { return ""; }
};

/// One of the models that come with rt.
struct ModelSpec {
  enum class Kind : uint8_t { logistic, mlp, cnn, gru, lstm, script };
  Kind kind = Kind::logistic;
  /// The sizes of an MLP's hidden layers, or of a recurrent network's layers, which are all equal.
  std::vector<int64_t> hidden{};
  int64_t embedding = 0;
  /// The content of a TorchScript file.
  std::string script{};
};

}  // namespace rt::federated
