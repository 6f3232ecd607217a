// librt_models.so: the models that come with rt.
#include <torch/csrc/jit/python/update_graph_executor_opt.h>
#include <torch/csrc/jit/serialization/import.h>
#include <torch/nn/modules/activation.h>
#include <torch/nn/modules/container/functional.h>
#include <torch/nn/modules/container/sequential.h>
#include <torch/nn/modules/conv.h>
#include <torch/nn/modules/dropout.h>
#include <torch/nn/modules/embedding.h>
#include <torch/nn/modules/linear.h>
#include <torch/nn/modules/pooling.h>
#include <torch/nn/modules/rnn.h>

#include <cmath>
#include <rt/federated/torch.hpp>
#include <sstream>

namespace rt::federated {
namespace {

namespace nn = torch::nn;
using Kind = ModelSpec::Kind;

int64_t width_of(const Task& task) { return c10::multiply_integers(task.shape); }

nn::Sequential layers_of(const Task& task, const std::vector<int64_t>& hidden) {
  nn::Sequential net{nn::Flatten()};
  int64_t width = width_of(task);
  for (const int64_t size : hidden)
    net->extend(*nn::Sequential(nn::Linear(std::exchange(width, size), size), nn::ReLU()));
  net->push_back(nn::Linear(width, task.classes));
  return net;
}

/// Channels, rows and columns. LEAF writes a square image as one row.
std::vector<int64_t> image_shape(const Task& task) {
  constexpr int64_t least_side = 6;
  std::vector<int64_t> shape = task.shape;
  const auto side = std::llround(std::sqrt(width_of(task)));
  if (shape.size() == 1 && side * side == shape[0]) shape = {side, side};
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  TORCH_CHECK(shape.size() == 3 && std::min(shape[1], shape[2]) >= least_side,
              "a CNN needs images of at least 6 by 6, and a sample has the shape ",
              torch::IntArrayRef(task.shape));
  return shape;
}

/// That of Reddi et al., "Adaptive Federated Optimization", which FLUTE's FEMNIST experiment uses.
nn::Sequential cnn_of(Task task) {
  const bool has_channels_last = task.shape.size() == 3 && task.shape[2] <= 4 && task.shape[0] > 4;
  if (has_channels_last) std::rotate(task.shape.begin(), task.shape.begin() + 2, task.shape.end());
  const std::vector<int64_t> shape = image_shape(task);
  const auto as_images = [=](const torch::Tensor& inputs) {
    return has_channels_last ? inputs.permute({0, 3, 1, 2})
                             : inputs.reshape({-1, shape[0], shape[1], shape[2]});
  };
  return nn::Sequential(nn::Functional(as_images), nn::Conv2d(shape[0], 32, 3), nn::ReLU(),
                        nn::Conv2d(32, 64, 3), nn::ReLU(), nn::MaxPool2d(2), nn::Dropout(0.25), nn::Flatten(),
                        nn::Linear(64 * ((shape[1] - 4) / 2) * ((shape[2] - 4) / 2), 128), nn::ReLU(),
                        nn::Dropout(0.5), nn::Linear(128, task.classes));
}

template <class Layer, class LayerOptions>
class Recurrent : public nn::Module {
 public:
  Recurrent(const ModelSpec& spec, const Task& task)
      : has_labels_(task.classes > 0),
        embedding_(register_module(
            "embedding",
            nn::Embedding(nn::EmbeddingOptions(task.vocabulary, spec.embedding).padding_idx(0)))),
        layer_(register_module("recurrent", Layer(LayerOptions(spec.embedding, spec.hidden.at(0))
                                                      .num_layers(std::ssize(spec.hidden))
                                                      .batch_first(true)))),
        output_(register_module("output",
                                nn::Linear(spec.hidden[0], has_labels_ ? task.classes : task.vocabulary))) {}

  torch::Tensor forward(const torch::Tensor& tokens) {
    if (!has_labels_) return output_(std::get<0>(layer_->forward(embedding_(tokens))));
    const torch::Tensor last = (tokens.ne(0).sum(1) - 1).clamp_min(0);
    const torch::Tensor states =
        std::get<0>(layer_->forward(embedding_(tokens.slice(1, 0, last.max().item<int64_t>() + 1))));
    return output_(states.index({torch::arange(tokens.size(0), last.options()), last}));
  }

 private:
  bool has_labels_;
  nn::Embedding embedding_;
  Layer layer_;
  nn::Linear output_;
};

class Script final : public TorchModel {
 public:
  Script(const torch::jit::Module& module, const Task& task)
      : TorchModel(parts_of(module), task), module_(module) {}

  /// A TorchScript file again.
  std::string save() override {
    std::ostringstream bytes;
    module_.eval();
    module_.save(bytes);
    return bytes.str();
  }

 private:
  static Parts parts_of(torch::jit::Module module) {
    // The optimiser changes a graph after its first runs, and so a client's rounding would depend on those
    // before it.
    torch::jit::setGraphExecutorOptimize(false);
    Parts parts{{},
                [module](const torch::Tensor& inputs) mutable { return module.forward({inputs}).toTensor(); },
                [module](bool is_on) mutable { module.train(is_on); }};
    for (const auto& named : module.named_parameters()) parts.state.emplace_back(named.name, named.value);
    TORCH_CHECK(!parts.state.empty(), "the TorchScript file has no parameters; it must not be frozen");
    for (const auto& named : module.named_buffers()) parts.state.emplace_back(named.name, named.value);
    return parts;
  }

  torch::jit::Module module_;
};

std::unique_ptr<Model> load_script(const std::string& bytes, const Task& task) {
  std::istringstream stream(bytes);
  try {
    return std::make_unique<Script>(torch::jit::load(stream, TorchModel::device_for(task)), task);
  } catch (const c10::Error& error) {
    throw std::runtime_error(
        std::string("cannot load the TorchScript file, which `torch.jit.script(model).save(path)` makes: ") +
        error.what_without_backtrace());
  }
}

std::unique_ptr<Model> make(const ModelSpec& spec, const Task& task) {
  switch (spec.kind) {
    case Kind::logistic: return from_module([&] { return layers_of(task, {}); }, task);
    case Kind::mlp: return from_module([&] { return layers_of(task, spec.hidden); }, task);
    case Kind::cnn: return from_module([&] { return cnn_of(task); }, task);
    case Kind::gru:
      return from_module([&] { return std::make_shared<Recurrent<nn::GRU, nn::GRUOptions>>(spec, task); },
                         task);
    case Kind::lstm:
      return from_module([&] { return std::make_shared<Recurrent<nn::LSTM, nn::LSTMOptions>>(spec, task); },
                         task);
    case Kind::script: break;
  }
  return load_script(spec.script, task);
}

}  // namespace
}  // namespace rt::federated

extern "C" [[gnu::visibility("default")]] rt::federated::Model* rt_make_model_1(
    const rt::federated::ModelSpec& spec, const rt::federated::Task& task) {
  return rt::federated::make(spec, task).release();
}
