// Federates a libtorch module of the job's own, under a strategy of its own.
//   rt submit examples/federated/federated.cpp -- /usr/share/datasets/fashion-mnist
#include <torch/nn.h>

#include <rt/federated/federated.hpp>
#include <rt/federated/torch.hpp>

using namespace rt::federated;
namespace nn = torch::nn;

std::unique_ptr<Model> make_model(const Task& task) {
  const auto make = [&] {
    return nn::Sequential(nn::Flatten(), nn::Linear(c10::multiply_integers(task.shape), 32),
                          nn::LayerNorm(nn::LayerNormOptions({32})), nn::GELU(),
                          nn::Linear(32, task.classes));
  };
  return from_module(make, task);
}

/// The clients that the model serves worst count most.
double by_loss(const Client& client, std::span<float>) { return client.loss; }

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fprintf(stderr, "usage: rt submit %s -- DATA\n", argv[0]);
    return 2;
  }
  const Result result = run(load({.train = argv[1], .split = {.clients = 200, .alpha = 0.5}}), {.rounds = 30},
                            {.make_model = make_model, .strategy = {.on_client = by_loss}});
  std::fputs(result.summary().c_str(), stdout);
}
