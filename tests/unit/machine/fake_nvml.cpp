// Stands in for NVIDIA's management library: three devices, of which the last may not be opened.
#include <array>
#include <cstdio>

namespace {

struct Device {
  const char* uuid;
  unsigned long long gib;
  unsigned percent_busy;
};
constexpr int no_permission = 4;
std::array<Device, 2> devices{{{"GPU-aaaa-1111", 16, 25}, {"GPU-bbbb-2222", 80, 50}}};

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = devices.size() + 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Device** device) {
  if (index >= devices.size()) return no_permission;
  *device = &devices[index];
  return 0;
}

int nvmlDeviceGetUUID(Device* device, char* uuid, unsigned size) {
  std::snprintf(uuid, size, "%s", device->uuid);
  return 0;
}

int nvmlDeviceGetMemoryInfo(Device* device, unsigned long long* total_free_used) {
  total_free_used[0] = device->gib << 30;
  total_free_used[2] = 1ULL << 30;
  total_free_used[1] = total_free_used[0] - total_free_used[2];
  return 0;
}

int nvmlDeviceGetUtilizationRates(Device* device, unsigned* cores_and_bus) {
  cores_and_bus[0] = device->percent_busy;
  cores_and_bus[1] = 1;
  return 0;
}
}
