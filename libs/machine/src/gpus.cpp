#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "machine/machine.hpp"
#include "numbers.hpp"

namespace rt::machine {
namespace {

/// The few calls of NVIDIA's management library that rt needs, declared here so that no toolkit is.
/// Each returns 0 on success.
struct Nvml {
  struct Memory {
    unsigned long long total, free, used;
  };
  static constexpr unsigned uuid_bytes = 96;

  int (*init)() = nullptr;
  int (*shutdown)() = nullptr;
  int (*count)(unsigned*) = nullptr;
  int (*handle)(unsigned, void**) = nullptr;
  int (*uuid)(void*, char*, unsigned) = nullptr;
  int (*memory)(void*, Memory*) = nullptr;

  /// The library stays loaded, since a driver may leave threads behind.
  bool load(const std::string& name) {
    void* library = ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    const auto find = [library]<class F>(F*& function, const char* symbol) {
      function = reinterpret_cast<F*>(::dlsym(library, symbol));
      return function != nullptr;
    };
    return library != nullptr && find(init, "nvmlInit_v2") && find(shutdown, "nvmlShutdown") &&
           find(count, "nvmlDeviceGetCount_v2") && find(handle, "nvmlDeviceGetHandleByIndex_v2") &&
           find(uuid, "nvmlDeviceGetUUID") && find(memory, "nvmlDeviceGetMemoryInfo");
  }
};

/// Devices are named by UUID, since CUDA and NVML may number them in different orders.
std::vector<Gpu> ask_driver(const std::string& library) {
  Nvml nvml;
  if (!nvml.load(library) || nvml.init() != 0) return {};
  std::vector<Gpu> devices;
  unsigned count = 0;
  if (nvml.count(&count) != 0) count = 0;
  for (unsigned index = 0; index < std::min(count, limits::gpus_per_node); ++index) {
    void* device = nullptr;
    // A container may be shown a device that it is not allowed to open.
    if (nvml.handle(index, &device) != 0) continue;
    std::array<char, Nvml::uuid_bytes + 1> uuid{};
    Nvml::Memory memory{};
    const bool named = nvml.uuid(device, uuid.data(), Nvml::uuid_bytes) == 0;
    const bool measured = nvml.memory(device, &memory) == 0;
    devices.push_back({named ? uuid.data() : std::to_string(index), measured ? int64_t(memory.total) : 0});
  }
  nvml.shutdown();
  return devices;
}

/// CUDA takes any unambiguous start of a UUID.
int64_t memory_of(const std::string& id, const std::vector<Gpu>& known) {
  if (const std::optional<int64_t> index = leading_count(id)) {
    return static_cast<size_t>(*index) < known.size() ? known[*index].memory_bytes : 0;
  }
  const auto found = std::ranges::find_if(known, [&](const Gpu& gpu) { return gpu.id.starts_with(id); });
  return found == known.end() ? 0 : found->memory_bytes;
}

}  // namespace

Gpus detect_gpus(const char* visible_devices, const std::string& nvml_library) {
  if (visible_devices == nullptr) {
    std::vector<Gpu> devices = ask_driver(nvml_library);
    return {devices.empty() ? GpuSource::none : GpuSource::driver, std::move(devices)};
  }
  Gpus gpus{.source = GpuSource::environment};
  for (const std::string& entry : split(visible_devices, ',')) {
    const std::string id(trim(entry));
    // CUDA's list ends at the first entry that is no device. Slurm writes NoDevFiles for none.
    if (id.empty() || id.starts_with('-') || id == "NoDevFiles" || id == "none") break;
    if (std::ranges::count(gpus.devices, id, &Gpu::id) == 0) gpus.devices.push_back({.id = id});
  }
  if (gpus.devices.empty()) return gpus;
  const std::vector<Gpu> known = ask_driver(nvml_library);
  for (Gpu& gpu : gpus.devices) gpu.memory_bytes = memory_of(gpu.id, known);
  return gpus;
}

}  // namespace rt::machine
