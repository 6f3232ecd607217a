// `empty FOLDER`: the rate of trials that report once, in a study that is stored.
// `halving FILE LABEL`: 100 random trials of a network for 27 epochs, under FIFO and under ASHA, for three
// seeds.
#include <chrono>
#include <filesystem>
#include <rt/tuning/tuning.hpp>

#include "../../examples/tuning/network.hpp"

namespace {

using namespace rt::tuning;

void report_once(const Config& config, Reporter& reporter) { reporter.report({{"score", config.real("x")}}); }

void train(const Config& config, Reporter& reporter, std::span<const std::byte> rows) {
  Network network(rt::learn::DatasetView(rows), config.integer("hidden"));
  for (int epoch = 1;; ++epoch) {
    network.train_epoch(static_cast<float>(config.real("lr")), static_cast<float>(config.real("decay")));
    reporter.report({{"epoch", epoch}, {"accuracy", network.accuracy()}});
  }
}

void empty_trials(const std::string& folder) {
  constexpr int trials = 20'000;
  const auto start = std::chrono::steady_clock::now();
  run<report_once>({real("x", 0, 1)},
                   {.metric = "score", .trials = trials, .searcher = Searcher::random, .out = folder});
  std::printf("empty_trials_per_s %.0f\n",
              trials / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  std::filesystem::remove_all(folder);
}

void halving(const char* file, const char* label) {
  const rt::table::Table table = rt::table::read_csv(file);
  const auto rows = rt::put(rt::learn::make_dataset(table.view(), {.label = label}).blob);
  const Space space{log_real("lr", 1e-4, 1e-1), log_real("decay", 1e-6, 1e-2), log_integer("hidden", 8, 64)};
  for (const uint64_t seed : {0, 1, 2}) {
    for (const auto& [name, scheduler] : {std::pair("fifo", Scheduler::fifo), {"asha", Scheduler::asha}}) {
      const Result result = run<train>(space,
                                       {.metric = "accuracy",
                                        .trials = 100,
                                        .searcher = Searcher::random,
                                        .scheduler = scheduler,
                                        .max_time = 27,
                                        .seed = seed},
                                       rows);
      double epochs = 0;
      for (const Trial& trial : result.trials) epochs += trial.time();
      std::printf("seed%zu_%s_right_in_10000 %.0f\nseed%zu_%s_epochs %.0f\n", seed, name,
                  1e4 * *result.best.score, seed, name, epochs);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  argc == 3 ? empty_trials(argv[2]) : halving(argv[2], argv[3]);
  return 0;
}
