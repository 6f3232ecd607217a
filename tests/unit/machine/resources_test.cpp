#include "machine/resources.hpp"

#include <doctest/doctest.h>

#include <numeric>

#include "base/failure.hpp"
#include "base/limits.hpp"

namespace rt::machine {
namespace {

using doctest::Contains;
constexpr int64_t gib = limits::gib;

Machine host(int cores) {
  Machine machine{.cores = std::vector<int>(cores), .cpus = cores * one_unit, .memory_bytes = 100 * gib};
  std::iota(machine.cores.begin(), machine.cores.end(), 0);
  return machine;
}

TEST_CASE("by default a node keeps no CPU below 8, one from 8 and two from 32") {
  CHECK(node_resources({}, host(7)).total.cpus == 7 * one_unit);
  CHECK(node_resources({}, host(8)).total.cpus == 7 * one_unit);
  CHECK(node_resources({}, host(31)).total.cpus == 30 * one_unit);
  CHECK(node_resources({}, host(32)).total.cpus == 30 * one_unit);
}

TEST_CASE("the system's cores and the work's do not overlap") {
  const NodeResources node = node_resources({.system_cpus = one_unit}, host(4));
  CHECK(node.may_pin);
  CHECK(node.system_cores == std::vector{0});
  CHECK(node.work_cores == std::vector{1, 2, 3});
}

TEST_CASE("pinning is skipped where it would hurt") {
  Machine machine = host(8);
  NodeFlags flags;
  SUBCASE("more CPUs declared than there are") { flags.cpus = 16 * one_unit; }
  SUBCASE("another raylet") { machine.other_raylets = true; }
  SUBCASE("a quota smaller than the cores") { machine.cpus = 2 * one_unit; }
  const NodeResources node = node_resources(flags, machine);
  CHECK_FALSE(node.may_pin);
  CHECK(node.system_cores.empty());
  CHECK(node.work_cores == machine.cores);
}

TEST_CASE("the system may not take every CPU, but a node may have none") {
  CHECK_THROWS_WITH(node_resources({.system_cpus = 2 * one_unit}, host(2)), Contains("--system-cpus is 2"));
  CHECK(node_resources({.cpus = 0}, host(2)).total.cpus == 0);
}

TEST_CASE("the store takes 30% of memory, and tasks are offered the rest") {
  const NodeResources node = node_resources({}, host(2));
  CHECK(node.store_bytes == 30 * gib);
  CHECK(node.total.memory_bytes == 70 * gib);
  CHECK_THROWS_WITH(node_resources({.store_bytes = 101 * gib}, host(2)), Contains("only 100 GiB"));
  CHECK_THROWS_WITH(node_resources({.store_bytes = 10}, host(2)), Contains("at least 1 MiB"));
}

TEST_CASE("with no driver, --num-gpus declares devices") {
  const NodeResources node = node_resources({.gpus = 2}, host(2));
  CHECK(node.gpus == std::vector<Gpu>{{"0"}, {"1"}});
  CHECK(node.total.gpus == 2 * one_unit);
}

TEST_CASE("--num-gpus takes the first visible devices, and no more than there are") {
  Machine machine = host(2);
  machine.gpus = {GpuSource::environment, {{"5", gib}, {"3", 2 * gib}}};
  CHECK(node_resources({}, machine).total.gpu_memory_bytes == 2 * gib);
  CHECK(node_resources({.gpus = 1}, machine).gpus == std::vector<Gpu>{{"5", gib}});
  CHECK_THROWS_WITH(node_resources({.gpus = 3}, machine), Contains("CUDA_VISIBLE_DEVICES lists 2 devices"));
}

TEST_CASE("resources and labels are read as pairs or as JSON") {
  const std::vector<CustomAmount> expected{{"disk", 5'000}, {"licence", 20'000}};
  CHECK(parse_resources("licence=2, disk=0.5") == expected);
  CHECK(parse_resources(R"({"licence": 2, "disk": 0.5})") == expected);
  CHECK(parse_labels(R"({"zone": "a", "rack": 7})") == Labels{{"rack", "7"}, {"zone", "a"}});
  CHECK(parse_labels("").empty());
}

TEST_CASE("a malformed list of resources is refused with the flag's name") {
  for (const char* text :
       {"disk", "disk=", "disk=two", "disk=-1", "=1", "a=1,a=2", "CPU=4", "{", R"({"a": [1]})"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH_AS(parse_resources(text), Contains("--resources"), Failure);
  }
}

}  // namespace
}  // namespace rt::machine
