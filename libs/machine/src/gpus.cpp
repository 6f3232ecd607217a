#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "machine/load.hpp"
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
  struct Percent {
    unsigned cores, memory_bus;
  };
  static constexpr unsigned uuid_bytes = 96;

  int (*init)() = nullptr;
  int (*shutdown)() = nullptr;
  int (*count)(unsigned*) = nullptr;
  int (*handle)(unsigned, void**) = nullptr;
  int (*uuid)(void*, char*, unsigned) = nullptr;
  int (*memory)(void*, Memory*) = nullptr;
  int (*utilization)(void*, Percent*) = nullptr;

  /// The library stays loaded, since a driver may leave threads behind.
  bool load(const std::string& name) {
    void* library = ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    const auto find = [library]<class F>(F*& function, const char* symbol) {
      function = reinterpret_cast<F*>(::dlsym(library, symbol));
      return function != nullptr;
    };
    return library != nullptr && find(init, "nvmlInit_v2") && find(shutdown, "nvmlShutdown") &&
           find(count, "nvmlDeviceGetCount_v2") && find(handle, "nvmlDeviceGetHandleByIndex_v2") &&
           find(uuid, "nvmlDeviceGetUUID") && find(memory, "nvmlDeviceGetMemoryInfo") &&
           find(utilization, "nvmlDeviceGetUtilizationRates");
  }

  /// Those that may be opened, with their handles. They are named by UUID, since CUDA and NVML may number
  /// them in different orders.
  std::vector<Gpu> list(std::vector<void*>& handles) const {
    std::vector<Gpu> devices;
    unsigned devices_shown = 0;
    if (count(&devices_shown) != 0) return devices;
    for (unsigned index = 0; index < std::min(devices_shown, limits::gpus_per_node); ++index) {
      void* device = nullptr;
      // A container may be shown a device that it is not allowed to open.
      if (handle(index, &device) != 0) continue;
      std::array<char, uuid_bytes + 1> name{};
      Memory size{};
      const bool named = uuid(device, name.data(), uuid_bytes) == 0;
      const bool measured = memory(device, &size) == 0;
      devices.push_back({named ? name.data() : std::to_string(index), measured ? int64_t(size.total) : 0});
      handles.push_back(device);
    }
    return devices;
  }
};

std::vector<Gpu> ask_driver(const std::string& library) {
  Nvml nvml;
  if (!nvml.load(library) || nvml.init() != 0) return {};
  std::vector<void*> handles;
  std::vector<Gpu> devices = nvml.list(handles);
  nvml.shutdown();
  return devices;
}

/// Past the end if there is none. CUDA takes any unambiguous start of a UUID.
size_t index_of(const std::string& id, const std::vector<Gpu>& known) {
  if (const std::optional<int64_t> index = leading_count(id)) return *index;
  return std::ranges::find_if(known, [&](const Gpu& gpu) { return gpu.id.starts_with(id); }) - known.begin();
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
  for (Gpu& gpu : gpus.devices) {
    if (const size_t index = index_of(gpu.id, known); index < known.size())
      gpu.memory_bytes = known[index].memory_bytes;
  }
  return gpus;
}

GpuGauge gauge_gpus(const std::vector<Gpu>& gpus, const std::string& nvml_library) {
  Nvml nvml;
  if (gpus.empty() || !nvml.load(nvml_library) || nvml.init() != 0) return nullptr;
  std::vector<void*> handles;
  const std::vector<Gpu> known = nvml.list(handles);
  std::vector<void*> ours;
  for (const Gpu& gpu : gpus) {
    if (const size_t index = index_of(gpu.id, known); index < known.size()) ours.push_back(handles[index]);
  }
  if (ours.empty()) return nullptr;
  return [nvml, ours] {
    GpuUse use;
    for (void* device : ours) {
      if (Nvml::Percent busy{}; nvml.utilization(device, &busy) == 0) use.busy += busy.cores / 100.0;
      if (Nvml::Memory memory{}; nvml.memory(device, &memory) == 0) {
        use.used_bytes += memory.used;
        use.total_bytes += memory.total;
      }
    }
    return use;
  };
}

}  // namespace rt::machine
