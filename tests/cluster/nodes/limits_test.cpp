#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "base/text.hpp"
#include "fixtures.hpp"
#include "support/hosts.hpp"

namespace rt::test {
namespace {

/// This process's version 1 memory cgroup, if it may make others below it.
const std::string& own_memory_cgroup() {
  static const std::string folder = []() -> std::string {
    for (const std::string& line : split(read_file("/proc/self/cgroup"), '\n')) {
      std::string path = "/sys/fs/cgroup/memory" + line.substr(line.rfind(':') + 1);
      if (contains(line, ":memory:") && ::access(path.c_str(), W_OK) == 0) return path;
    }
    std::puts("SKIPPED: the tests of memory pressure, since this user cannot make a version 1 memory cgroup");
    return "";
  }();
  return folder;
}

struct MemoryCgroup {
  MemoryCgroup() {
    REQUIRE(::mkdir(folder.c_str(), 0700) == 0);
    check_success(run({"sh", "-c", "echo 400M > memory.limit_in_bytes; echo 0 > memory.swappiness"},
                      {.directory = folder}));
  }
  ~MemoryCgroup() {
    wait_until([this] { return ::rmdir(folder.c_str()) == 0; });
  }
  std::string folder = own_memory_cgroup() + "/rt-test-" + std::to_string(::getpid());
};

/// A head that has only the cgroup's memory.
struct Confined : MemoryCgroup, Sandbox {
  void start(const std::string& threshold) const {
    const Node confined(*this, "head", home(),
                        {.launcher = {"sh", "-c", "echo $$ > \"$0\"/cgroup.procs && exec \"$@\"", folder}});
    confined.start(flags_for("head", {"--head", "--port", "0", "--memory-threshold", threshold}));
  }
  bool services_never_died() const {
    return !contains(read_file(home() + "/logs/supervisor.log"), "restarting");
  }
};

TEST_CASE_FIXTURE(Confined, "near the memory limit the raylet kills a task, says so, and retries it" *
                                doctest::skip(own_memory_cgroup().empty())) {
  start("0.7");
  const Result result = check_success(rt(chore({"eat", "5000"})));
  check_says(result, "of the cgroup's 400 MiB are in use");
  CHECK(result.out == "attempt 1\n");
  CHECK(services_never_died());
}

TEST_CASE_FIXTURE(Confined, "a fold that runs out of memory is trained again with fewer beside it" *
                                doctest::skip(own_memory_cgroup().empty())) {
  start("0.7");
  const Result result = check_success(rt({"submit", HUNGRY}));
  check_says(result, "Hungry ran out of memory");
  CHECK(result.out.ends_with("4 folds\n"));
}

TEST_CASE_FIXTURE(Confined, "the services outlive a job that eats all memory" *
                                doctest::skip(own_memory_cgroup().empty())) {
  start("1");
  CHECK(rt(chore({"shell", "head", "echo score $(cat /proc/self/oom_score_adj)"}))
            .out.ends_with("score 1000\n"));
  check_says(check_success(rt(chore({"eat", "0"}))), "SIGKILL");
  CHECK(services_never_died());
}

TEST_CASE_FIXTURE(Network, "a full spill disk is a typed error, and its files go with the node" *
                               doctest::skip(!may_make_hosts())) {
  const Host& host = add_host("head");
  host.shell("mkdir small; mount -t tmpfs -o size=8m tmpfs small");
  host.node().start({"--head", "--object-store-memory", "16MiB", "--spill-dir", "small"});
  const Result result = check_success(host.node().rt(chore({"fill"})));
  check_says(result, "OutOfDisk: ");
  check_says(result, "No space left on device");
  check_says(result, "the first starts with 0");
  CHECK(list_folder(host.file("small")).size() == 1);
  check_success(host.node().rt({"stop"}));
  CHECK(list_folder(host.file("small")).empty());
}

}  // namespace
}  // namespace rt::test
