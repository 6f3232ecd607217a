#include <doctest/doctest.h>

#include "objectives.hpp"
#include "remarks.hpp"
#include "searchers.hpp"

namespace rt::tuning {
namespace {

using doctest::Contains;

const Space nested{choice("optimizer", {"sgd", "adam"}), boolean("nesterov").when("optimizer", {"sgd"}),
                   real("momentum", 0.1, 0.35).stepped(0.1).when("nesterov", {true}), log_real("lr", 1e-4, 1),
                   log_integer("width", 1, 3)};

TEST_CASE("draws keep to their ranges, steps and conditions, and are even on their scale") {
  Random random(1);
  std::set<std::string> momenta;
  std::set<int> widths;
  int small_rates = 0;
  Config config = draw(nested, random);
  for (int i = 0; i < 2000; ++i) {
    const Config drawn = draw(nested, random);
    small_rates += drawn.real("lr") < 1e-3 ? 1 : 0;
    for (const Config& each : {drawn, config = perturb(nested, config, random)}) {
      REQUIRE(each.has("nesterov") == (each.text("optimizer") == "sgd"));
      REQUIRE(each.has("momentum") == (each.has("nesterov") && each.boolean("nesterov")));
      REQUIRE(std::clamp(each.real("lr"), 1e-4, 1.0) == each.real("lr"));
      if (each.has("momentum")) momenta.insert(each.text("momentum"));
      widths.insert(each.integer("width"));
    }
  }
  CHECK(momenta == std::set<std::string>{"0.1", "0.2", "0.3"});
  CHECK(widths == std::set{1, 2, 3});
  CHECK(std::abs(small_rates - 500) < 80);
}

TEST_CASE("a grid has each combination once") {
  REQUIRE(grid_size(nested, 3) == (1 + 1 + 3) * 3 * 3);
  std::set<Config> points;
  std::set<double> rates;
  for (size_t i = 0; i < grid_size(nested, 3); ++i)
    rates.insert(points.insert(grid_point(nested, 3, i)).first->real("lr"));
  CHECK(points.size() == 45);
  CHECK(rates == std::set{1e-4, 1e-2, 1.0});
}

TEST_CASE("a space or a study that makes no sense is refused") {
  const Options fine{.metric = "m", .trials = 1};
  CHECK_THROWS_WITH(check({log_real("lr", 0, 1)}, fine),
                    Contains("`lr`: its log range [0, 1] includes zero"));
  CHECK_THROWS_WITH(check({integer("n", 4, 2)}, fine), Contains("[4, 2] is reversed"));
  CHECK_THROWS_WITH(check({real("a", 0, 1), real("a", 0, 2)}, fine), Contains("twice"));
  CHECK_THROWS_WITH(check({real("a", 0, 1).when("b", {1}), boolean("b")}, fine), Contains("comes before it"));
  CHECK_THROWS_WITH(check({boolean("b"), real("a", 0, 1).when("b", {"x"})}, fine),
                    Contains("has no choice x"));
  CHECK_THROWS_WITH(check({real("a", 0, NAN)}, fine), Contains("not finite"));
  CHECK_THROWS_WITH(check({real("a", 0, 1).stepped(0)}, fine), Contains("step"));
  CHECK_THROWS_WITH(check(nested, {.metric = "m"}), Contains("needs an end"));
  CHECK_THROWS_WITH(check(nested, {.metric = "m", .trials = 9, .scheduler = Scheduler::hyperband}),
                    Contains("`max_time`"));
  CHECK_THROWS_WITH((Config{{{"lr", 0.5}}}.real("rate")), Contains("no `rate`; it has `lr`"));
}

TEST_CASE("TPE clearly beats random search") {
  for (const Objective& objective : objectives()) {
    CAPTURE(objective.name);
    CHECK(median_regret(objective, Searcher::tpe, 0, 5) <
          median_regret(objective, Searcher::random, 0, 5) / 2);
  }
}

TEST_CASE("TPE keeps away from trials that are still running") {
  const Space space{real("x", 0, 1)};
  std::vector<Trial> trials;
  for (int i = 0; i < 20; ++i) {
    const double x = (i + 0.5) / 20;
    trials.push_back({i + 1,
                      {{{"x", x}}},
                      Trial::State::finished,
                      std::min(std::abs(x - 0.225), std::abs(x - 0.775) + 0.001)});
  }
  const auto on_the_left = [&] {
    Random random(1);
    int count = 0;
    for (int i = 0; i < 100; ++i) count += suggest(space, Mode::min, trials, random).real("x") < 0.5 ? 1 : 0;
    return count;
  };
  CHECK(on_the_left() > 80);
  for (int i = 0; i < 12; ++i) trials.push_back({21 + i, {{{"x", 0.2 + i * 0.005}}}, Trial::State::running});
  CHECK(on_the_left() < 30);
}

Result result_with(const std::vector<double>& scores, double best_rate) {
  Result result{.metric = "accuracy",
                .space = {log_real("lr", 1e-4, 1e-1), integer("layers", 1, 5)},
                .seconds = 60.0 * static_cast<double>(scores.size())};
  for (const double score : scores) {
    const int id = static_cast<int>(result.trials.size()) + 1;
    result.trials.push_back({.id = id,
                             .config = {{{"lr", best_rate}, {"layers", 3}}},
                             .state = Trial::State::finished,
                             .score = score,
                             .scored_at = 60.0 * id});
  }
  result.best = *std::ranges::max_element(result.trials, {}, &Trial::score);
  return result;
}

TEST_CASE("the summary says when the score stopped improving, and which value lies at an edge") {
  using Remarks = std::vector<std::string>;
  CHECK(remarks_on(result_with({0.5, 0.9, 0.6, 0.5, 0.7, 0.9001, 0.6}, 0.003), {}) ==
        Remarks{"The best score stopped improving at trial 2, after 2 min. The 5 since took 5 min and gained "
                "0.0001."});
  CHECK(remarks_on(result_with({0.5, 0.6, 0.7, 0.8}, 0.09), {}) ==
        Remarks{"The best score was still improving at trial 4, after 4 min; more trials may help.",
                "The best lr, 0.09, lies at the upper edge of its range [0.0001, 0.1]; a better one may lie "
                "beyond."});
}

TEST_CASE("text in the CSV stays text") {
  const Result result{
      .metric = "loss",
      .space = {choice("state", {"=1+1", -2})},
      .trials = {{.id = 1,
                  .config = {{{"state", "=1+1"}}},
                  .state = Trial::State::failed,
                  .cause = "a, \"b\"\nmore"},
                 {.id = 2, .config = {{{"state", -2}}}, .state = Trial::State::finished, .score = -0.5}}};
  CHECK(result.csv() ==
        "trial,state,loss,config.state,reached,seconds,parent,cause\n1,failed,,'=1+1,0,0,,\"a, "
        "\"\"b\"\"\"\n2,finished,-0.5,-2,0,0,,\n");
}

}  // namespace
}  // namespace rt::tuning
