// The accountant, the server's optimisers, and how updates are encoded and summed.
#include <doctest/doctest.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/json.hpp"
#include "optimizer.hpp"
#include "updates.hpp"

namespace rt::federated {
namespace {

using doctest::Approx;
using Floats = std::vector<float>;

Json reference() { return Json::parse(read_file(RT_SOURCE_DIR "/tests/unit/federated/reference.json")); }

Floats noise(size_t size, uint64_t seed) {
  Floats values(size);
  Chance(seed, For::noise).add_noise(values, 1);
  return values;
}

TEST_CASE("epsilon is within 1% of dp-accounting's under fixed sampling, and of Opacus's under Poisson's") {
  const Json cases = reference()["epsilons"];
  REQUIRE(cases.items().size() == 96);
  for (const Json& each : cases.items()) {
    const Json::Array& row = each.items();
    const Accountant accountant(row[0].boolean() ? Sampling::poisson : Sampling::fixed, row[1].number(),
                                row[2].number());
    INFO(each.dump());
    CHECK(accountant.epsilon(row[3].integer(), 1e-5) == Approx(row[4].number()).epsilon(0.01).scale(0));
  }
}

TEST_CASE("SGD, Adam, AdamW and Adamax step as PyTorch's do") {
  const Json wanted = reference()["steps"];
  for (uint8_t kind = 0; kind < 4; ++kind) {
    const Optimizer optimizer{.kind = Optimizer::Kind{kind}, .momentum = 0.9, .weight_decay = 0.01};
    Floats weights{1, -2, 0.5};
    Moments moments;
    for (int steps = 1; steps <= 5; ++steps) {
      Floats slope = weights;
      for (float& value : slope) value = value * 0.3F - 1.0F / static_cast<float>(steps);
      step(optimizer, 0.1, std::vector<int64_t>{3}, slope, moments, weights);
    }
    for (size_t i = 0; i < 3; ++i) CHECK(weights[i] == Approx(wanted.items()[kind].items()[i].number()));
  }
}

TEST_CASE(
    "Yogi's second moment moves by a share of the square, and LAMB moves a layer by a share of its length") {
  Floats weights{0};
  Moments moments{.first = {0}, .second = {100}};
  step({.kind = Optimizer::Kind::yogi, .beta2 = 0.9}, 0.1, std::vector<int64_t>{1}, Floats{2}, moments,
       weights);
  CHECK(moments.second[0] == Approx(99.6));

  weights = {3, 4, 100};
  moments = {};
  step({.kind = Optimizer::Kind::lamb}, 0.1, std::vector<int64_t>{2, 1}, Floats{1, -7, 1e-3}, moments,
       weights);
  CHECK(std::hypot(weights[0] - 3, weights[1] - 4) == Approx(0.5));
  CHECK(weights[2] == Approx(90));
}

TEST_CASE("each schedule gives its rates") {
  using Kind = Schedule::Kind;
  const auto check_rates = [](const Schedule& schedule, const std::vector<double>& rates) {
    for (int round = 1; round <= std::ssize(rates); ++round)
      CHECK(rate_at({.rate = 8}, schedule, round, 2) == Approx(rates[round - 1]));
  };
  check_rates({}, {8, 8, 8});
  check_rates({.kind = Kind::step, .gamma = 0.5, .period = 2}, {8, 8, 4, 4, 2});
  check_rates({.kind = Kind::milestones, .gamma = 0.5, .milestones = {1, 3}}, {8, 4, 4, 2, 2});
  check_rates({.kind = Kind::ramp, .milestones = {2, 3, 5}, .floor = 2}, {4, 8, 8, 4, 2, 2});
  check_rates({.kind = Kind::plateau, .gamma = 0.5}, {2});
  check_rates({.kind = Kind::cosine, .period = 2, .floor = 2}, {8, 5, 2, 2});
}

TEST_CASE("quantisation takes the bits that it says, errs by less than a level, and is right on average") {
  const std::vector<int64_t> layers{3001, 1, 998};
  const Floats update = noise(4000, 1);
  const double range = std::ranges::max(update) - std::ranges::min(update);
  for (const int bits : {1, 3, 8, 16}) {
    const std::string bytes = encode(update, layers, {bits}, Chance(bits, For::rounding));
    CHECK(std::ssize(bytes) <= 500 * bits + 3 * 9);
    const Floats decoded = decode(bytes, layers, {bits});
    const double level = range / ((1 << bits) - 1);
    double worst = 0;
    double bias = 0;
    for (size_t i = 0; i < update.size(); ++i) {
      worst = std::max<double>(worst, std::abs(decoded[i] - update[i]));
      bias += (decoded[i] - update[i]) / 4000;
    }
    CHECK(worst <= level * 1.01);
    CHECK(std::abs(bias) < level / 30);
  }
  const std::string sparse = encode(update, layers, {8, 0.9}, Chance(0, For::rounding));
  CHECK(sparse.size() < 1000);
  CHECK(std::ranges::count(decode(sparse, layers, {8, 0.9}), 0) == Approx(3600).epsilon(0.01));
}

TEST_CASE("a sum is the same to the bit however its terms are grouped, encoded or not") {
  const Arithmetic arithmetic{.layers = {64}, .quantisation = {4}, .most_terms = 40};
  const auto total = [&](size_t groups, bool is_encoded) {
    std::vector<Sum> sums(groups);
    for (uint64_t client = 0; client < 40; ++client) {
      const double weight = 0.1 * static_cast<double>(client + 1);
      const Floats update = noise(64, client);
      Sum& sum = sums[client % groups];
      is_encoded ? sum.add({encode(update, arithmetic.layers, {4}, Chance(client, For::rounding)), weight},
                           arithmetic)
                 : sum.add(update, weight);
    }
    Sum all;
    for (Sum& sum : sums) all.add(std::move(sum), arithmetic);
    return std::move(all).finish(arithmetic);
  };
  for (const bool is_encoded : {false, true}) {
    CHECK(total(1, is_encoded).back() == Approx(82));
    for (const size_t groups : {2, 7, 40}) CHECK(total(groups, is_encoded) == total(1, is_encoded));
  }
  for (const float bad : {NAN, INFINITY, 1e30F}) CHECK(!arithmetic.can_add(Floats(64, bad), 1));
}

}  // namespace
}  // namespace rt::federated
