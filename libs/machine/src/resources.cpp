#include "machine/resources.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace rt::machine {
namespace {

constexpr uint64_t default_store_percent = 30;
constexpr uint64_t min_store_bytes = limits::mib;

std::vector<Gpu> choose_gpus(std::optional<uint32_t> wanted, const Gpus& found) {
  const size_t count = wanted.value_or(found.devices.size());
  if (count > limits::gpus_per_node) {
    throw Failure(fmt::format("a node can have at most {} GPUs, not {}\n  lower --num-gpus",
                              limits::gpus_per_node, count));
  }
  if (count <= found.devices.size()) return {found.devices.begin(), found.devices.begin() + count};
  if (found.source != GpuSource::none) {
    throw Failure(
        fmt::format("--num-gpus is {}, but {} {}\n  lower --num-gpus, or leave it out", count,
                    found.source == GpuSource::driver ? "the driver finds" : "CUDA_VISIBLE_DEVICES lists",
                    counted(found.devices.size(), "device")));
  }
  std::vector<Gpu> declared(count);
  for (size_t index = 0; index < count; ++index) declared[index].id = std::to_string(index);
  return declared;
}

uint64_t choose_store_bytes(std::optional<uint64_t> wanted, uint64_t memory_bytes) {
  if (!wanted) return std::max(min_store_bytes, memory_bytes / 100 * default_store_percent);
  if (*wanted < min_store_bytes) {
    throw Failure(fmt::format("--object-store-memory is {}, but must be at least {}", format_bytes(*wanted),
                              format_bytes(min_store_bytes)));
  }
  if (*wanted > memory_bytes) {
    throw Failure(fmt::format("--object-store-memory is {}, but this node may use only {} of memory",
                              format_bytes(*wanted), format_bytes(memory_bytes)));
  }
  return *wanted;
}

}  // namespace

Amount default_system_cpus(Amount cpus) {
  if (cpus >= 32 * one_unit) return 2 * one_unit;
  return cpus >= 8 * one_unit ? one_unit : 0;
}

NodeResources node_resources(const NodeFlags& flags, const Machine& machine) {
  const Amount cpus = flags.cpus.value_or(machine.cpus);
  const auto memory_bytes = static_cast<int64_t>(flags.memory_bytes.value_or(machine.memory_bytes));
  NodeResources node{.system_cpus = flags.system_cpus.value_or(default_system_cpus(cpus)),
                     .work_cores = machine.cores,
                     .gpus = choose_gpus(flags.gpus, machine.gpus),
                     .store_bytes = choose_store_bytes(flags.store_bytes, memory_bytes),
                     .labels = flags.labels};
  if (node.system_cpus > 0 && node.system_cpus >= cpus) {
    throw Failure(fmt::format("--system-cpus is {}, which leaves none of the node's {} for work\n  lower it",
                              to_units(node.system_cpus), counted(to_units(cpus), "CPU")));
  }
  node.total = {.cpus = cpus - node.system_cpus,
                .gpus = static_cast<Amount>(node.gpus.size()) * one_unit,
                .memory_bytes = std::max<int64_t>(0, memory_bytes - static_cast<int64_t>(node.store_bytes)),
                .custom = flags.custom};
  for (const Gpu& gpu : node.gpus) {
    node.total.gpu_memory_bytes = std::max(node.total.gpu_memory_bytes, gpu.memory_bytes);
  }

  // Under a small quota the cores are shared with other containers, which would all pick the same ones.
  const bool owns_its_cores = machine.cpus == static_cast<Amount>(machine.cores.size()) * one_unit;
  node.may_pin = owns_its_cores && cpus <= machine.cpus && !machine.other_raylets;
  if (node.may_pin) {
    // The kernel's own work gathers on the first cores, so those go to the services.
    const auto first_for_work = machine.cores.begin() + node.system_cpus / one_unit;
    node.system_cores.assign(machine.cores.begin(), first_for_work);
    node.work_cores.assign(first_for_work, machine.cores.end());
  }
  return node;
}

}  // namespace rt::machine
