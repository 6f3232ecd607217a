#include "machine/memory.hpp"

#include <doctest/doctest.h>

#include "support/sandbox.hpp"

namespace rt::machine {
namespace {

/// A host that is a quarter full, and a process in the version 2 group /batch/job.
struct QuarterFull : test::TemporaryFolder {
  QuarterFull() {
    write("proc/self/mountinfo", "30 20 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
    write("proc/self/cgroup", "0::/batch/job\n");
    write("proc/meminfo", "MemTotal:       4000 kB\nMemFree: 1 kB\nMemAvailable:   3000 kB\n");
    set_group("batch/job", "max", "900");
  }
  void set_group(const std::string& name, const std::string& limit, const std::string& current) const {
    write("sys/fs/cgroup/" + name + "/memory.max", limit + "\n");
    write("sys/fs/cgroup/" + name + "/memory.current", current + "\n");
    write("sys/fs/cgroup/" + name + "/memory.stat", "anon 1\ninactive_file 100\nactive_file 200\n");
  }
};

TEST_CASE_FIXTURE(QuarterFull, "with no limit on its groups, a process is as short of memory as its host") {
  const MemoryUse use = MemoryGauge(path()).read();
  CHECK(use.share() == 0.25);
  CHECK_FALSE(use.is_cgroup);
}

TEST_CASE_FIXTURE(QuarterFull, "the fullest group counts, less its cached files") {
  set_group("batch/job", "1000", "900");
  CHECK(MemoryGauge(path()).read().used_bytes == 600);
  set_group("batch", "2000", "1800");
  CHECK(MemoryGauge(path()).read().share() == 0.75);
}

}  // namespace
}  // namespace rt::machine
