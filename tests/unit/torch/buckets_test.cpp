#include <doctest/doctest.h>

#include <numeric>
#include <random>
#include <rt/torch/buckets.hpp>

namespace rt::detail {
namespace {

using Plan = std::vector<Bucket>;

TEST_CASE("buckets fill from the last gradient, and a large one ends its bucket") {
  const std::vector<GradientSize> sizes{{10}, {500}, {0}, {60}, {60}, {10}};
  CHECK(plan_buckets(sizes, 100) == Plan{{5, 4, 3}, {2, 1}, {0}});
  CHECK(plan_buckets(sizes, 1000) == Plan{{5, 4, 3, 2, 1, 0}});
  CHECK(plan_buckets(sizes, 0).size() == 6);
  CHECK(plan_buckets({}, 100).empty());
}

TEST_CASE("kinds do not share a bucket, and one that fills late does not hold up the others") {
  const std::vector<GradientSize> sizes{{1, 7}, {50, 0}, {50, 0}, {50, 0}, {50, 0}, {1, 7}};
  CHECK(plan_buckets(sizes, 100) == Plan{{4, 3}, {2, 1}, {5, 0}});
}

TEST_CASE("a bucket leaves as soon as it and all before it are complete, whatever the order of gradients") {
  const Plan plan = plan_buckets(std::vector<GradientSize>(20, {1}), 3);
  std::vector<size_t> order(20);
  std::iota(order.begin(), order.end(), 0);
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::ranges::shuffle(order, std::mt19937(seed));
    BucketQueue queue(plan);
    Plan sent;
    std::vector<bool> has_come(20);
    const auto is_complete = [&](const Bucket& bucket) {
      return std::ranges::all_of(bucket, [&](size_t each) -> bool { return has_come[each]; });
    };
    for (const size_t gradient : order) {
      has_come[gradient] = queue.mark(gradient);
      while (const Bucket* bucket = queue.take()) sent.push_back(*bucket);
      REQUIRE(sent == Plan(plan.begin(), std::ranges::find_if_not(plan, is_complete)));
    }
    CHECK(sent == plan);
  }
}

TEST_CASE(
    "a gradient that never comes holds its bucket until the pass ends, and one that comes twice is told") {
  BucketQueue queue(Plan{{1}, {0}});
  CHECK(queue.mark(0));
  CHECK_FALSE(queue.mark(0));
  CHECK(queue.take() == nullptr);
  queue.mark_all();
  CHECK(*queue.take() == Bucket{1});
  CHECK(*queue.take() == Bucket{0});
  CHECK(queue.take() == nullptr);
}

}  // namespace
}  // namespace rt::detail
