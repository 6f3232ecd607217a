// Every collective against the serial reference, on this machine's real GPUs.
#include <doctest/doctest.h>

#include "machine/machine.hpp"
#include "support/sandbox.hpp"

namespace rt::test {
namespace {

TEST_CASE_FIXTURE(Sandbox, "every collective matches the reference on real GPUs") {
  std::string ids;
  std::string right;
  int count = 0;
  for (const auto& gpu : machine::detect_gpus(std::getenv("CUDA_VISIBLE_DEVICES")).devices) {
    // A device that the driver does not know has no memory.
    if (gpu.memory_bytes == 0 || count == 5) continue;
    ids += (ids.empty() ? "" : ",") + gpu.id;
    right += std::to_string(++count) + ": right\n";
  }
  if (count > 0) {
    const Result result = rt({"submit", RESULTS}, {{"CUDA_VISIBLE_DEVICES", ids}}, 500s);
    INFO(result);
    REQUIRE(result.out == right);
    REQUIRE_FALSE(contains(result.err, "cannot use NCCL"));
  }
  if (count < 2) std::printf("SKIPPED: NCCL among real GPUs, since the driver shows %d\n", count);
}

}  // namespace
}  // namespace rt::test
