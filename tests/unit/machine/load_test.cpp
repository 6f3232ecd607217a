#include "machine/load.hpp"

#include <doctest/doctest.h>

#include "base/limits.hpp"
#include "support/sandbox.hpp"

namespace rt::machine {
namespace {

/// A host of three cores, and a process in the version 2 group /job.
struct ThreeCores : test::TemporaryFolder {
  ThreeCores() {
    write("proc/self/mountinfo", "30 20 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
    write("proc/self/cgroup", "0::/job\n");
    write("proc/stat",
          "cpu  9 9 9 9 9 9 9 9\ncpu0 100 0 50 7000 900 20 30 0\ncpu1 5000 0 0 0 0 0 0 0\n"
          "cpu2 0 100 0 7000 0 0 0 0\nintr 1 2 3\n");
    write("sys/fs/cgroup/job/cpu.max", "max 100000\n");
    write("sys/fs/cgroup/job/cpu.stat", "usage_usec 1500000\nuser_usec 1\n");
  }
};

TEST_CASE_FIXTURE(ThreeCores,
                  "a node's CPU time is that of its own cores, without idling or waiting for a disk") {
  CHECK(CpuGauge({0, 2}, path()).busy_seconds() == 3);
}

TEST_CASE_FIXTURE(ThreeCores, "under a quota, a node's CPU time is its cgroup's") {
  write("sys/fs/cgroup/job/cpu.max", "50000 100000\n");
  CHECK(CpuGauge({0, 2}, path()).busy_seconds() == doctest::Approx(1.5));
}

TEST_CASE("the use of GPUs is summed over the node's own devices") {
  const GpuUse both = gauge_gpus({{"1"}, {"GPU-aaaa"}}, FAKE_NVML)();
  CHECK(both.busy == 0.75);
  CHECK(both.used_bytes == 2 * limits::gib);
  CHECK(gauge_gpus({{"1"}}, FAKE_NVML)().total_bytes == 80 * limits::gib);
  CHECK_FALSE(gauge_gpus({{"7"}}, FAKE_NVML));
  CHECK_FALSE(gauge_gpus({{"0"}}, "libm.so.6"));
}

}  // namespace
}  // namespace rt::machine
