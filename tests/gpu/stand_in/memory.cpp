// Device memory. Its addresses are pages that nobody may touch, and its bytes are elsewhere.
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <vector>

#include "machine.hpp"

namespace stand_in {
namespace {

struct Allocation {
  CUcontext context;
  std::vector<std::byte> bytes;
};

/// So that the address after the end is in no other allocation.
constexpr size_t guard_bytes = 4096;
constexpr std::byte uninitialised{0xcd};

std::map<CUdeviceptr, Allocation>& allocations() {
  static auto* const all = new std::map<CUdeviceptr, Allocation>;
  return *all;
}

/// Or null.
std::pair<const CUdeviceptr, Allocation>* allocation_at(CUdeviceptr address) {
  auto found = allocations().upper_bound(address);
  if (found == allocations().begin()) return nullptr;
  --found;
  return address - found->first < found->second.bytes.size() ? &*found : nullptr;
}

std::byte* bytes_at(CUcontext context, CUdeviceptr address, size_t bytes) {
  if (bytes == 0) return nullptr;
  auto* found = allocation_at(address);
  require(found != nullptr && found == allocation_at(address + bytes - 1),
          "the device touches only its own live allocations");
  require(found->second.context == context, "memory is on the device that works on it");
  return found->second.bytes.data() + (address - found->first);
}

}  // namespace

std::byte* backing(CUcontext context, const void* address, size_t bytes) {
  return bytes_at(context, reinterpret_cast<CUdeviceptr>(address), bytes);
}

}  // namespace stand_in

using namespace stand_in;

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  const auto lock = lock_machine();
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (has_fault("full")) return CUDA_ERROR_OUT_OF_MEMORY;
  void* pages = ::mmap(nullptr, bytes + guard_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = reinterpret_cast<CUdeviceptr>(pages);
  allocations()[*address] = {current_context(), std::vector(bytes, uninitialised)};
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  const auto lock = lock_machine();
  require(allocations().contains(address), "only an allocation is freed");
  drain(allocations().at(address).context->default_stream);
  const size_t bytes = allocations().extract(address).mapped().bytes.size();
  ::munmap(reinterpret_cast<void*>(address), bytes + guard_bytes);  // NOLINT(performance-no-int-to-ptr)
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** answers,
                                CUdeviceptr address) {
  const auto lock = lock_machine();
  if (CUdevice first = 0; cuDeviceGet(&first, 0) != CUDA_SUCCESS) return CUDA_ERROR_NOT_INITIALIZED;
  const auto* found = allocation_at(address);
  for (unsigned i = 0; i < count; ++i) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
      *static_cast<unsigned*>(answers[i]) = found != nullptr ? CU_MEMORYTYPE_DEVICE : 0;
    } else {
      require(attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, "only known attributes are asked for");
      *static_cast<int*>(answers[i]) = found != nullptr ? found->second.context->ordinal : CU_DEVICE_INVALID;
    }
  }
  return CUDA_SUCCESS;
}

/// As from pageable memory, the source is read at once.
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  const auto lock = lock_machine();
  if (has_fault("slow")) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    stream_of(stream).add([end] { return std::chrono::steady_clock::now() > end; });
  }
  const auto* first = static_cast<const std::byte*>(from);
  stream_of(stream).add([to, context = current_context(), copy = std::vector(first, first + bytes)] {
    std::ranges::copy(copy, bytes_at(context, to, copy.size()));
    return true;
  });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  const auto lock = lock_machine();
  record("download");
  stream_of(stream).add([=, context = current_context()] {
    std::copy_n(bytes_at(context, from, bytes), bytes, static_cast<std::byte*>(to));
    return true;
  });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  const auto lock = lock_machine();
  require(to + bytes <= from || from + bytes <= to, "a copy's ends do not overlap");
  stream_of(stream).add([=, context = current_context()] {
    std::copy_n(bytes_at(context, from, bytes), bytes, bytes_at(context, to, bytes));
    return true;
  });
  return CUDA_SUCCESS;
}

/// The tests' way to look, which rt does not use. It waits for the default stream alone.
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  const auto lock = lock_machine();
  drain(stream_of(nullptr));
  std::copy_n(bytes_at(current_context(), from, bytes), bytes, static_cast<std::byte*>(to));
  return CUDA_SUCCESS;
}
