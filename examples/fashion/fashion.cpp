// Trains a small CNN on Fashion-MNIST (Zalando SE, MIT licence), in a group whose workers may die and join.
//   rt build examples/fashion/fashion.cpp -lz
//   rt submit examples/fashion/fashion.cpp.so -- [STEPS [LEAST MOST [FOLDER]]]
#include <torch/torch.h>

#include <rt/torch.hpp>

#include "idx.hpp"

namespace nn = torch::nn;
namespace collective = rt::collective;

torch::Tensor in_place(const std::vector<uint8_t>& bytes, torch::IntArrayRef shape) {
  return torch::from_blob(const_cast<uint8_t*>(bytes.data()), {std::ssize(bytes)}, torch::kUInt8).view(shape);
}

double train(const Images& training, const Images& test, int steps) {
  torch::manual_seed(1);
  nn::Sequential net(nn::Conv2d(nn::Conv2dOptions(1, 16, 5).stride(2).padding(2)), nn::ReLU(),
                     nn::Conv2d(nn::Conv2dOptions(16, 32, 3).stride(2).padding(1)), nn::ReLU(), nn::Flatten(),
                     nn::Linear(32 * 7 * 7, 128), nn::ReLU(), nn::Linear(128, 10));
  const auto scores = [&](const torch::Tensor& pixels) { return net->forward(pixels / 128.0 - 0.5); };
  const torch::Tensor pixels = in_place(training.pixels, {-1, 1, 28, 28});
  const torch::Tensor labels = in_place(training.labels, {-1}).to(torch::kLong);
  torch::optim::Adam adam(net->parameters());
  rt::DataParallel parallel(*net, adam);

  collective::elastic(parallel, [&] {
    const int rank = collective::rank(), size = collective::size();
    if (rank == 0) std::printf("step %ld: %d workers\n", parallel.step, size), std::fflush(stdout);
    while (parallel.step < steps) {
      // The batch depends on the step alone, so however many share it, they learn the same.
      torch::manual_seed(parallel.step);
      const torch::Tensor mine = torch::randint(labels.size(0), {120}, torch::kLong).tensor_split(size)[rank];
      adam.param_groups()[0].options().set_lr(0.004 * static_cast<double>(steps - parallel.step) / steps);
      adam.zero_grad();
      parallel.backward(nn::functional::cross_entropy(scores(pixels.index({mine})), labels.index({mine})));
      adam.step();
      if (++parallel.step % 50 == 0) collective::commit();
    }
  });

  const torch::NoGradGuard no_gradients;
  const torch::Tensor guesses = scores(in_place(test.pixels, {-1, 1, 28, 28})).argmax(1);
  return guesses.eq(in_place(test.labels, {-1})).to(torch::kDouble).mean().item<double>();
}

int main(int argc, char** argv) {
  const auto number = [&](int index, int usual) { return index < argc ? std::stoi(argv[index]) : usual; };
  const std::string folder = argc > 4 ? argv[4] : "/usr/share/datasets/fashion-mnist";
  const rt::Ref<double> accuracy = collective::run_elastic<train>(
      {.least = number(2, 1), .most = number(3, 3)}, {.cpus = 1}, read_images(folder + "/train"),
      read_images(folder + "/t10k"), number(1, 2000));
  std::printf("test accuracy %.4f\n", rt::get(accuracy));
}
