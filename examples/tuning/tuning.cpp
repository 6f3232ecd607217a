// Tunes a small network's learning rate and weight decay, with 20 trials of 10 epochs.
//   rt submit examples/tuning/tuning.cpp -- .deps/adult/adult.data c15
#include <rt/tuning/tuning.hpp>

#include "network.hpp"

using namespace rt::tuning;

void train(const Config& config, Reporter& reporter, std::span<const std::byte> rows) {
  Network network(rt::learn::DatasetView(rows), 64);
  for (int epoch = 1; epoch <= 10; ++epoch) {
    network.train_epoch(static_cast<float>(config.real("lr")), static_cast<float>(config.real("decay")));
    reporter.report({{"epoch", epoch}, {"accuracy", network.accuracy()}});
  }
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: rt submit %s -- FILE LABEL\n", argv[0]);
    return 2;
  }
  const rt::table::Table table = rt::table::read_csv(argv[1]);
  const auto rows = rt::put(rt::learn::make_dataset(table.view(), {.label = argv[2]}).blob);
  const Space space{log_real("lr", 1e-4, 1e-1), real("decay", 1e-4, 5e-4)};
  std::fputs(run<train>(space, {.metric = "accuracy", .trials = 20}, rows).summary().c_str(), stdout);
}
