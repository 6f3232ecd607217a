#include "pointers.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <mutex>
#include <string>

#include "base/failure.hpp"
#include "gpu.hpp"

namespace rt::collective::device {
namespace {

/// cuPointerGetAttributes.
using AskDriver = int (*)(unsigned count, int* attributes, void** answers, unsigned long long pointer);

unsigned long long libraries_ever_loaded() {
  unsigned long long count = 0;
  const auto read = [](dl_phdr_info* info, size_t, void* out) {
    *static_cast<unsigned long long*>(out) = info->dlpi_adds;
    return 1;
  };
  ::dl_iterate_phdr(read, &count);
  return count;
}

AskDriver loaded_driver() {
  static std::mutex mutex;
  static AskDriver found = nullptr;
  static unsigned long long libraries_at_last_look = 0;
  const std::lock_guard lock(mutex);
  if (found != nullptr) return found;
  // Looking in vain searches the disk.
  const unsigned long long libraries = libraries_ever_loaded();
  if (libraries == libraries_at_last_look) return nullptr;
  libraries_at_last_look = libraries;
  if (void* driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
    found = reinterpret_cast<AskDriver>(::dlsym(driver, "cuPointerGetAttributes"));
  return found;
}

int locate_byte(AskDriver ask, const void* pointer) {
  unsigned memory_type = 0;
  int ordinal = 0;
  std::array attributes{attribute_memory_type, attribute_device_ordinal};
  std::array<void*, 2> answers{&memory_type, &ordinal};
  const int error =
      ask(attributes.size(), attributes.data(), answers.data(), reinterpret_cast<uintptr_t>(pointer));
  if (error != 0 && std::ranges::count(errors_of_no_device, error) == 0)
    throw Failure("CUDA cannot tell where a buffer is: its driver gives error " + std::to_string(error));
  return error == 0 && memory_type == memory_type_device ? ordinal : on_host;
}

}  // namespace

int locate(const void* data, size_t bytes) {
  const AskDriver ask = loaded_driver();
  if (ask == nullptr || bytes == 0) return on_host;
  const int place = locate_byte(ask, data);
  if (place != on_host && locate_byte(ask, static_cast<const char*>(data) + bytes - 1) != place) {
    throw Failure("a buffer of " + std::to_string(bytes) + " bytes runs past the end of its memory on GPU " +
                  std::to_string(place) + "\n  check its count, which is in elements");
  }
  return place;
}

}  // namespace rt::collective::device
