#include <doctest/doctest.h>
#include <unistd.h>

#include "base/limits.hpp"
#include "machine/machine.hpp"
#include "support/sandbox.hpp"

namespace rt::machine {
namespace {

using Cores = std::vector<int>;
constexpr int64_t gib = limits::gib;

/// A process in the version 2 group /batch/job.
struct Version2 : test::TemporaryFolder {
  Version2() {
    write("proc/self/mountinfo", "30 20 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n");
    write("proc/self/cgroup", "0::/batch/job\n");
    write("proc/meminfo", "MemTotal:       16777216 kB\nMemFree: 1 kB\n");
    write("sys/fs/cgroup/batch/job/cpu.max", "max 100000\n");
    write("sys/fs/cgroup/batch/job/memory.max", "max\n");
  }
};

TEST_CASE_FIXTURE(Version2, "a group with no limits leaves the host's numbers") {
  const CgroupLimits limits = read_cgroup_limits(path());
  CHECK_FALSE(limits.cpus);
  CHECK_FALSE(limits.memory_bytes);
  const Machine machine = detect(path());
  CHECK(machine.memory_bytes == 16 * gib);
  CHECK(machine.cpus == static_cast<Amount>(machine.cores.size()) * one_unit);
}

TEST_CASE_FIXTURE(Version2, "the tightest version 2 limit counts, wherever it is in the hierarchy") {
  write("sys/fs/cgroup/batch/job/cpu.max", "400000 100000\n");
  write("sys/fs/cgroup/batch/cpu.max", "75000 50000\n");
  write("sys/fs/cgroup/batch/job/memory.max", std::to_string(2 * gib));
  write("sys/fs/cgroup/batch/memory.max", std::to_string(4 * gib));
  write("sys/fs/cgroup/batch/job/cpuset.cpus.effective", "2-3,8\n");
  write("sys/fs/cgroup/cpuset.cpus.effective", "0-63\n");
  const CgroupLimits limits = read_cgroup_limits(path());
  CHECK(limits.cpus == 15'000);
  CHECK(limits.memory_bytes == 2 * gib);
  CHECK(limits.cores == Cores{2, 3, 8});
  CHECK(detect(path()).memory_bytes == 2 * gib);
}

TEST_CASE_FIXTURE(Version2,
                  "a quota below one CPU still gives one, and a quota above the cores gives the cores") {
  write("sys/fs/cgroup/batch/job/cpu.max", "20000 100000\n");
  CHECK(detect(path()).cpus == one_unit);
  write("sys/fs/cgroup/batch/job/cpu.max", "900000000 100000\n");
  const Machine machine = detect(path());
  CHECK(machine.cpus == static_cast<Amount>(machine.cores.size()) * one_unit);
}

TEST_CASE_FIXTURE(Version2, "the cpuset narrows the affinity mask") {
  const int core = detect(path()).cores.back();
  write("sys/fs/cgroup/batch/job/cpuset.cpus.effective", std::to_string(core) + ",9000\n");
  const Machine machine = detect(path());
  CHECK(machine.cores == Cores{core});
  CHECK(machine.cpus == one_unit);
}

TEST_CASE_FIXTURE(test::TemporaryFolder,
                  "version 1 limits are found in a container that sees only its own group") {
  write("proc/self/mountinfo",
        "31 30 0:27 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "32 30 0:28 /docker/abc /sys/fs/cgroup/my\\040memory ro - cgroup cgroup rw,memory\n"
        "33 30 0:29 /docker/abc /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n");
  write("proc/self/cgroup",
        "5:cpuset:/docker/abc\n4:memory:/docker/abc/inner\n3:cpu,cpuacct:/docker/abc\n0::/\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "250000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/my memory/inner/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/my memory/memory.limit_in_bytes", std::to_string(gib));
  write("sys/fs/cgroup/cpuset/cpuset.cpus", "0-1\n");
  const CgroupLimits limits = read_cgroup_limits(path());
  CHECK(limits.cpus == 25'000);
  CHECK(limits.memory_bytes == gib);
  CHECK(limits.cores == Cores{0, 1});

  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(read_cgroup_limits(path()).cpus);
}

TEST_CASE_FIXTURE(test::TemporaryFolder, "a host with no cgroups still has CPUs and memory") {
  const Machine machine = detect(path());
  CHECK(machine.cpus >= one_unit);
  CHECK(machine.memory_bytes > 0);
  CHECK_FALSE(machine.host_name.empty());
}

TEST_CASE("what is malformed in a list of cores is left out") {
  CHECK(parse_core_list("0-2,x,5,9-7,1-99999999\n") == Cores{0, 1, 2, 5});
  CHECK(parse_core_list("").empty());
}

TEST_CASE_FIXTURE(test::TemporaryFolder, "only another live raylet counts as sharing the host") {
  const std::string own = std::to_string(::getpid());
  write("proc/" + own + "/stat", own + " (rt-raylet) S 1");
  write("proc/9999991/stat", "9999991 (rt-raylet) Z 1");
  write("proc/9999992/stat", "9999992 (rt-worker) R 1");
  CHECK_FALSE(other_raylets_run(path()));
  write("proc/9999993/stat", "9999993 (rt-raylet) S 1");
  CHECK(other_raylets_run(path()));
}

}  // namespace
}  // namespace rt::machine
