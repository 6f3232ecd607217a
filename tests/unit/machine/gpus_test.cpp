#include <doctest/doctest.h>

#include "base/limits.hpp"
#include "machine/machine.hpp"

namespace rt::machine {
namespace {

using Devices = std::vector<Gpu>;
constexpr int64_t gib = limits::gib;
constexpr const char* no_driver = "/nonexistent/libnvidia-ml.so.1";

TEST_CASE("a host with no driver has no GPUs") {
  const Gpus gpus = detect_gpus(nullptr, no_driver);
  CHECK(gpus.source == GpuSource::none);
  CHECK(gpus.devices.empty());
}

TEST_CASE("a library that lacks the driver's calls is no driver") {
  CHECK(detect_gpus(nullptr, "libm.so.6").source == GpuSource::none);
}

TEST_CASE("the driver lists the devices that can be opened, by UUID and with their memory") {
  const Gpus gpus = detect_gpus(nullptr, FAKE_NVML);
  CHECK(gpus.source == GpuSource::driver);
  CHECK(gpus.devices == Devices{{"GPU-aaaa-1111", 16 * gib}, {"GPU-bbbb-2222", 80 * gib}});
}

TEST_CASE("CUDA_VISIBLE_DEVICES is trusted as given") {
  CHECK(detect_gpus("3, 1", no_driver).devices == Devices{{"3"}, {"1"}});
  CHECK(detect_gpus("GPU-x,MIG-y", no_driver).devices == Devices{{"GPU-x"}, {"MIG-y"}});
  CHECK(detect_gpus("0,0", no_driver).devices == Devices{{"0"}});
  CHECK(detect_gpus("0,-1,2", no_driver).devices == Devices{{"0"}});
}

TEST_CASE("an empty CUDA_VISIBLE_DEVICES hides the driver's devices") {
  for (const char* none : {"", "-1", "NoDevFiles"}) {
    const Gpus gpus = detect_gpus(none, FAKE_NVML);
    CHECK(gpus.source == GpuSource::environment);
    CHECK(gpus.devices.empty());
  }
}

TEST_CASE("visible devices get their memory from the driver, by index or by the start of a UUID") {
  CHECK(detect_gpus("1,GPU-aaaa,7", FAKE_NVML).devices ==
        Devices{{"1", 80 * gib}, {"GPU-aaaa", 16 * gib}, {"7", 0}});
}

}  // namespace
}  // namespace rt::machine
