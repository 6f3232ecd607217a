#include <doctest/doctest.h>

#include <random>

#include "staffing.hpp"

namespace rt::boosting {
namespace {

using Piles = std::vector<Pile>;
using Names = std::vector<std::string>;
using Hands = std::vector<std::vector<Cut>>;

TEST_CASE("the workers of a node share its rows evenly, and none leave it") {
  CHECK(deal(Piles{{"a", 90}, {"b", 70}, {"a", 10}}, Names{"a", "b", "a"}) ==
        Hands{{{0, 0, 50}}, {{1, 0, 70}}, {{0, 50, 40}, {2, 0, 10}}});
}

TEST_CASE("rows leave a node that has no worker, and go to a worker that has few") {
  CHECK(deal(Piles{{"a", 10}, {"c", 30}}, Names{"a", "b"}) == Hands{{{0, 0, 10}, {1, 20, 10}}, {{1, 0, 20}}});
  CHECK(deal(Piles{{"a", 98}, {"b", 2}}, Names{"a", "b"}) == Hands{{{0, 48, 50}}, {{1, 0, 2}, {0, 0, 48}}});
}

TEST_CASE("every row is dealt once, and every worker gets one if there are enough") {
  std::mt19937 random(1);
  const auto any_node = [&] { return std::to_string(random() % 4); };
  for (int trial = 0; trial < 2000; ++trial) {
    Piles piles(1 + random() % 6);
    Names workers(1 + random() % 8);
    std::vector<std::vector<int>> times;
    size_t rows = 0;
    for (Pile& pile : piles) {
      pile = {any_node(), random() % (trial % 2 == 0 ? 4 : 50)};
      rows += times.emplace_back(pile.rows).size();
    }
    std::ranges::generate(workers, any_node);
    for (const std::vector<Cut>& hand : deal(piles, workers)) {
      REQUIRE((!hand.empty() || rows < workers.size()));
      for (const Cut& cut : hand) {
        REQUIRE(cut.count > 0);
        for (size_t row = cut.first; row < cut.first + cut.count; ++row) ++times[cut.pile].at(row);
      }
    }
    for (const std::vector<int>& pile : times) REQUIRE(pile == std::vector(pile.size(), 1));
  }
}

TEST_CASE("a node gets a worker a part, up to its CPUs or four, and they share all CPUs") {
  CHECK(staff(Piles(9, {"a", 5}), {{"a", 2}}, {}) == Staffing{2, 1, "a"});
  CHECK(staff(Piles(9, {"a", 5}), {{"a", 64}, {"b", 128}}, {}) == Staffing{4, 16, "a"});
  CHECK(staff(Piles(9, {"a", 5}), {{"a", 0.5}}, {}) == Staffing{1, 0.5, "a"});
  CHECK(staff(Piles{{"a", 5}, {"b", 5}}, {{"head", 0}, {"a", 8}, {"b", 8}}, {}) == Staffing{2, 8});
  CHECK(staff(Piles(3, {"head", 5}), {{"head", 0}, {"a", 8}}, {.workers = 2}) == Staffing{2, 4});
}

TEST_CASE("more workers than CPUs take fractions, but there are never more than rows or devices") {
  CHECK(staff(Piles{{"a", 50}}, {{"a", 2}}, {.workers = 8}) == Staffing{8, 0.25});
  CHECK(staff(Piles{{"a", 2}}, {{"a", 2}}, {.workers = 8}) == Staffing{2, 1, "a"});
  CHECK(staff(Piles(9, {"a", 5}), {{"a", 8}, {"b", 8, 2}}, {.gpus_per_worker = 1}) == Staffing{2, 4});
  CHECK_FALSE(staff(Piles(9, {"a", 5}), {{"a", 8, 2}}, {.workers = 3, .gpus_per_worker = 1}));
  CHECK_FALSE(staff(Piles(9, {"a", 5}), {{"a", 8}}, {.workers = 3, .cpus_per_worker = 3}));
}

TEST_CASE("what three workers leave over of two CPUs is no room for another training") {
  CHECK_FALSE(staff(Piles(4, {"a", 5}), {{"a", 0.0002}}, {}));
}

}  // namespace
}  // namespace rt::boosting
