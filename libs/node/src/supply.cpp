#include "supply.hpp"

#include <algorithm>

namespace rt::node {
namespace {

Amount share_of_each_device(const Bundle& bundle) { return std::min(bundle.gpus, one_unit); }

size_t device_count(const Bundle& bundle) {
  return (kinds_in(bundle) & gpu_kind) != 0 ? std::max<size_t>(1, bundle.gpus / one_unit) : 0;
}

}  // namespace

Kinds kinds_in(const Bundle& bundle) {
  return (bundle.cpus > 0 ? cpu_kind : 0) | (bundle.gpus > 0 || bundle.gpu_memory_bytes > 0 ? gpu_kind : 0) |
         (bundle.memory_bytes > 0 ? memory_kind : 0) | (bundle.custom.empty() ? 0 : custom_kind);
}

Supply::Supply(const Config& config) : Supply(config.total, {}) {
  for (uint32_t i = 0; i < config.gpus.size(); ++i)
    devices_.push_back({i, one_unit, config.gpus[i].memory_bytes});
}

Supply::Supply(const Bundle& bundle, const Devices& devices)
    : plain_{.cpus = bundle.cpus, .memory_bytes = bundle.memory_bytes, .custom = bundle.custom} {
  for (const uint32_t index : devices)
    devices_.push_back({index, share_of_each_device(bundle), bundle.gpu_memory_bytes});
}

Kinds Supply::shortage(const Bundle& bundle) const {
  Kinds missing = 0;
  if (bundle.cpus > 0 && bundle.cpus > plain_.cpus) missing |= cpu_kind;
  if (bundle.memory_bytes > plain_.memory_bytes) missing |= memory_kind;
  for (const CustomAmount& item : bundle.custom) {
    if (item.amount > plain_.custom_amount(item.name)) missing |= custom_kind;
  }
  if (const size_t wanted = device_count(bundle)) {
    const size_t usable = std::ranges::count_if(devices_, [&](const Device& device) {
      return device.share >= share_of_each_device(bundle) && device.memory_bytes >= bundle.gpu_memory_bytes;
    });
    if (usable < wanted) missing |= gpu_kind;
  }
  return missing;
}

Kinds Supply::shortage(std::span<const Bundle> bundles) const {
  if (bundles.size() == 1) return shortage(bundles.front());
  Supply rest = *this;
  for (const Bundle& bundle : bundles) {
    if (const Kinds missing = rest.shortage(bundle)) return missing;
    rest.take(bundle);
  }
  return 0;
}

Devices Supply::take(const Bundle& bundle, const Devices& apart_from) {
  Devices chosen;
  if (const size_t wanted = device_count(bundle)) {
    // The fullest devices that suffice, so that fractions leave whole ones free.
    std::vector<Device> usable = devices_;
    std::erase_if(usable, [&](const Device& device) {
      return device.share < share_of_each_device(bundle) || device.memory_bytes < bundle.gpu_memory_bytes;
    });
    std::ranges::sort(usable, {}, [&](const Device& d) {
      const bool is_avoided = bundle.gpus > 0 && std::ranges::count(apart_from, d.index) > 0;
      return std::tuple(d.share == one_unit, is_avoided, d.share, d.memory_bytes, d.index);
    });
    for (size_t i = 0; i < wanted; ++i) chosen.push_back(usable[i].index);
    std::ranges::sort(chosen);
  }
  adjust(bundle, chosen, -1);
  return chosen;
}

void Supply::give_back(const Bundle& bundle, const Devices& devices) { adjust(bundle, devices, 1); }

void Supply::adjust(const Bundle& bundle, const Devices& devices, int sign) {
  plain_.cpus += sign * bundle.cpus;
  plain_.memory_bytes += sign * bundle.memory_bytes;
  for (const CustomAmount& item : bundle.custom) {
    if (item.amount != 0)
      std::ranges::find(plain_.custom, item.name, &CustomAmount::name)->amount += sign * item.amount;
  }
  for (const uint32_t index : devices) {
    Device& device = *std::ranges::find(devices_, index, &Device::index);
    device.share += sign * share_of_each_device(bundle);
    device.memory_bytes += sign * bundle.gpu_memory_bytes;
  }
}

Bundle Supply::remaining() const {
  Bundle bundle = plain_;
  bundle.cpus = std::max<Amount>(0, bundle.cpus);
  for (const Device& device : devices_) {
    bundle.gpus += device.share;
    bundle.gpu_memory_bytes = std::max(bundle.gpu_memory_bytes, device.memory_bytes);
  }
  return bundle;
}

}  // namespace rt::node
