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
