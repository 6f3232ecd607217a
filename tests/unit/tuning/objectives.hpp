/// Test functions whose least value is 0.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "engine.hpp"

namespace rt::tuning {

struct Objective {
  const char* name;
  Space space;
  double (*value)(const Config&);
};

inline double branin(const Config& config) {
  using std::numbers::pi;
  const double x = config.real("x");
  return std::pow(config.real("y") - 5.1 / (4 * pi * pi) * x * x + 5 / pi * x - 6, 2) +
         10 * (1 - 1 / (8 * pi)) * std::cos(x) + 10 - 0.397887;
}

inline double hartmann(const Config& config) {
  using Rows = std::array<std::array<double, 6>, 4>;
  constexpr std::array depths{1.0, 1.2, 3.0, 3.2};
  constexpr Rows slopes{{{10, 3, 17, 3.5, 1.7, 8},
                         {0.05, 10, 17, 0.1, 8, 14},
                         {3, 3.5, 1.7, 10, 17, 8},
                         {17, 8, 0.05, 10, 0.1, 14}}};
  constexpr Rows centres{{{1312, 1696, 5569, 124, 8283, 5886},
                          {2329, 4135, 8307, 3736, 1004, 9991},
                          {2348, 1451, 3522, 2883, 3047, 6650},
                          {4047, 8828, 8732, 5743, 1091, 381}}};
  double value = 3.32237;
  for (size_t well = 0; well < depths.size(); ++well) {
    double distance = 0;
    for (size_t i = 0; i < 6; ++i)
      distance +=
          slopes[well][i] * std::pow(config.real("x" + std::to_string(i)) - centres[well][i] / 1e4, 2);
    value -= depths[well] * std::exp(-distance);
  }
  return value;
}

/// Shaped like a network's loss: the best rate depends on the optimizer, and only one has a momentum.
inline double mixed(const Config& config) {
  const std::map<std::string, double> activations{
      {"relu", 0.1}, {"tanh", 0.3}, {"gelu", 0}, {"sigmoid", 0.6}};
  const bool is_sgd = config.text("optimizer") == "sgd";
  return 0.3 * std::pow(std::log10(config.real("lr")) + (is_sgd ? 1.5 : 3), 2) +
         0.05 * std::pow(config.real("layers") - 5, 2) +
         0.1 * std::pow(std::log2(config.real("width") / 128), 2) +
         activations.at(config.text("activation")) +
         (is_sgd ? 2 * std::pow(config.real("momentum") - 0.8, 2) : 0.1) +
         (config.boolean("norm") ? 0 : 0.15);
}

inline std::vector<Objective> objectives() {
  Space cube;
  for (int i = 0; i < 6; ++i) cube.push_back(real("x" + std::to_string(i), 0, 1));
  return {{"branin", {real("x", -5, 10), real("y", 0, 15)}, branin},
          {"hartmann6", cube, hartmann},
          {"mixed",
           {log_real("lr", 1e-5, 1), integer("layers", 1, 8), log_integer("width", 8, 1024),
            choice("activation", {"relu", "tanh", "gelu", "sigmoid"}), boolean("norm"),
            choice("optimizer", {"sgd", "adam"}), real("momentum", 0, 1).when("optimizer", {"sgd"})},
           mixed}};
}

/// Of 100 trials, one at a time.
inline double median_regret(const Objective& objective, Searcher searcher, int first_seed, int seeds) {
  std::vector<double> bests;
  for (int seed = first_seed; seed < first_seed + seeds; ++seed) {
    const Options options{.metric = "loss",
                          .mode = Mode::min,
                          .trials = 100,
                          .searcher = searcher,
                          .seed = static_cast<uint64_t>(seed)};
    Engine engine(objective.space, options, {}, [](const Change&) {});
    while (const int id = engine.next()) {
      engine.report({id, 1, 0, {{"loss", objective.value(engine.trial(id).config)}}});
      engine.move({id, Trial::State::finished});
    }
    bests.push_back(*engine.best()->score);
  }
  std::ranges::sort(bests);
  return (bests[(bests.size() - 1) / 2] + bests[bests.size() / 2]) / 2;
}

}  // namespace rt::tuning
