#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"
#include "fixtures.hpp"
#include "machine/machine.hpp"

namespace rt::test {
namespace {

TEST_CASE_FIXTURE(Sandbox, "under taskset a node counts only the cores that it may use") {
  const std::string core = std::to_string(machine::detect().cores.back());
  REQUIRE(run({"taskset", "-c", core, rt_program(), "start", "--head", "--port", "0"}, options()).status ==
          0);
  CHECK(json({"status"})["total"]["cpus"].number() == 1);
}

/// A new version 1 group below this process's own, where the host has those and allows it.
struct SubGroup {
  explicit SubGroup(const std::string& controller) {
    for (const std::string& line : split(read_file("/proc/self/cgroup"), '\n')) {
      const Words fields = split(line, ':');
      if (fields.size() != 3 || !contains("," + fields[1] + ",", "," + controller + ",")) continue;
      const std::string wanted =
          fmt::format("/sys/fs/cgroup/{}{}/rt-test-{}", controller, fields[2], ::getpid());
      if (::mkdir(wanted.c_str(), 0755) == 0) folder = wanted;
    }
  }
  ~SubGroup() {
    wait_until([this] { return folder.empty() || ::rmdir(folder.c_str()) == 0; });
  }
  bool set(const std::string& name, std::string_view value) const {
    return !folder.empty() &&
           write_all(Fd(::open((folder + "/" + name).c_str(), O_WRONLY | O_CLOEXEC)).get(), value);
  }

  std::string folder;
};

TEST_CASE("in a real version 1 cgroup a node counts only its quota and its memory") {
  const SubGroup cpu("cpu");
  const SubGroup memory("memory");
  if (!cpu.set("cpu.cfs_quota_us", "100000") || !memory.set("memory.limit_in_bytes", "1000M")) {
    MESSAGE("skipped: it needs version 1 cgroups, and the right to make one");
    return;
  }
  const Sandbox box;
  const char* script =
      R"(echo $$ >"$1/cgroup.procs" && echo $$ >"$2/cgroup.procs" && exec "$0" start --head --port 0)";
  REQUIRE(run({"sh", "-c", script, Sandbox::rt_program(), cpu.folder, memory.folder}, box.options()).status ==
          0);
  const Json status = box.json({"status"});
  CHECK(status["total"]["cpus"].number() == 1);
  CHECK(status["store"]["capacity_bytes"].integer() == 300 << 20);
}

TEST_CASE_FIXTURE(Sandbox, "every service keeps to the cores that the raylet keeps to") {
  start_head({"--num-cpus", "2", "--system-cpus", "1"});
  const auto cores_of = [this](std::string_view name) {
    cpu_set_t cores{};
    REQUIRE(::sched_getaffinity(only_process(*this, name), sizeof cores, &cores) == 0);
    return std::string(reinterpret_cast<const char*>(&cores), sizeof cores);
  };
  CHECK((cores_of("rt-control") == cores_of("rt-raylet")));
  CHECK((cores_of("rt-dashboard") == cores_of("rt-raylet")));
}

TEST_CASE_FIXTURE(Sandbox, "CUDA_VISIBLE_DEVICES works as indices, as UUIDs and empty") {
  for (const auto& [devices, count] : {std::pair{"2,0,5", 3}, {"GPU-aaaa-1111,GPU-bbbb-2222", 2}, {"", 0}}) {
    start_head({}, {{"CUDA_VISIBLE_DEVICES", devices}});
    CHECK(json({"status"})["total"]["gpus"].number() == count);
    REQUIRE(rt({"stop"}).status == 0);
  }
  check_error(rt({"start", "--head", "--port", "0", "--num-gpus", "2"}, {{"CUDA_VISIBLE_DEVICES", "0"}}),
              "CUDA_VISIBLE_DEVICES lists 1 device");
}

TEST_CASE_FIXTURE(Sandbox, "the flags of start shape the node") {
  start_head({"--num-cpus", "6.5", "--system-cpus", "2", "--resources", "licence=3", "--labels", "zone=a",
              "--object-store-memory", "64MiB"});
  const Json node = json({"list", "nodes"}).items().at(0);
  CHECK(node["state"].text() == "alive");
  CHECK(node["cpus"].number() == 4.5);
  CHECK(node["resources"]["licence"].number() == 3);
  CHECK(node["labels"]["zone"].text() == "a");
  CHECK(json({"status"})["store"]["capacity_bytes"].integer() == 64 << 20);
  CHECK(contains(rt({"status"}).out, "licence"));
}

}  // namespace
}  // namespace rt::test
