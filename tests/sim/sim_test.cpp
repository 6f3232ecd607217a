#include <doctest/doctest.h>

#include "fuzz.hpp"
#include "run.hpp"
#include "scale.hpp"

namespace rt::sim {
namespace {

#ifdef RT_SIM_SANITIZED
constexpr uint64_t seeds = 30;
#else
constexpr uint64_t seeds = 300;
#endif

void report(const Violation& violation, const char* mode, uint64_t seed) {
  FAIL_CHECK(fmt::format("\"{}\" is broken: {}\n  replay: rt-sim {} {} --trace", violation.check,
                         violation.detail, mode, seed));
}

TEST_CASE("random programs under random faults keep every promise") {
  for (uint64_t seed = 1; seed <= seeds; ++seed) {
    if (const Verdict verdict = run_seed(seed); verdict.violation) report(*verdict.violation, "--seed", seed);
  }
}

TEST_CASE("a seed run twice gives the same trace, and another seed a different one") {
  uint64_t previous = 0;
  for (uint64_t seed = 1; seed <= seeds / 10; ++seed) {
    CAPTURE(seed);
    const uint64_t hash = run_seed(seed).hash;
    CHECK(run_seed(seed).hash == hash);
    CHECK(std::exchange(previous, hash) != hash);
  }
}

TEST_CASE("damaged messages harm no core") {
  FuzzCounts counts;
  for (uint64_t seed = 1; seed <= seeds / 2; ++seed) {
    try {
      fuzz(seed, counts);
    } catch (const Violation& violation) {
      report(violation, "--fuzz", seed);
    }
  }
  CHECK(counts.ring_messages > 0);
  CHECK(counts.frames > 0);
}

#ifndef RT_SIM_SANITIZED
TEST_CASE("messages a task and bytes a node do not grow with the cluster") {
  try {
    const ScaleFigures small = run_scale(100);
    const ScaleFigures large = run_scale(300);
    CHECK(large.messages * small.tasks <= 2 * small.messages * large.tasks);
    CHECK(large.node_bytes <= 2 * 3 * small.node_bytes);
  } catch (const Violation& violation) {
    report(violation, "--scale", 300);
  }
}
#endif

}  // namespace
}  // namespace rt::sim
