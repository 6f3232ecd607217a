#include "examine.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "launch/channel.hpp"
#include "machine/machine.hpp"
#include "service/install.hpp"
#include "service/process.hpp"
#include "service/terminal_text.hpp"

namespace rt::agent {
namespace {

namespace fs = std::filesystem;

int64_t limit_of(__rlimit_resource resource, rlim_t rlimit::*which) {
  rlimit limit{};
  return ::getrlimit(resource, &limit) != 0 || limit.*which == RLIM_INFINITY
             ? -1
             : static_cast<int64_t>(limit.*which);
}

/// Each is started with no settings, which it refuses with status 1 once the loader has done its part.
std::string try_services() {
  constexpr int loader_status = 127 << 8;
  try {
    service::open_process(::getpid());
    for (const char* name : {"supervisor", "control", "raylet", "dashboard", "worker"}) {
      launch::Channel service({service::Install::of_this_program().service(name)});
      if (service.finish(Clock::now() + 10s) == loader_status)
        return fmt::format("rt-{} does not load{}", name, service::quote_last_lines(service.errors()));
    }
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "";
}

std::string try_shared_memory() {
  constexpr size_t bytes = 1 << 20;
  const Fd file(::memfd_create("rt-doctor", MFD_CLOEXEC));
  if (!file || ::ftruncate(file.get(), bytes) != 0) return std::strerror(errno);
  void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file.get(), 0);
  if (pages == MAP_FAILED) return std::strerror(errno);
  ::munmap(pages, bytes);
  return "";
}

uint32_t count_nvidia_cards() {
  uint32_t count = 0;
  std::error_code none;
  for (const fs::directory_entry& device : fs::directory_iterator("/sys/bus/pci/devices", none)) {
    const auto says = [&](const char* file, const char* start) {
      return try_read_file(device.path() / file).value_or("").starts_with(start);
    };
    // Class 3 is that of display and 3D controllers.
    if (says("vendor", "0x10de") && says("class", "0x03")) ++count;
  }
  return count;
}

template <class Function>
Function* find_function(const char* library, const char* name) {
  void* loaded = ::dlopen(library, RTLD_NOW | RTLD_LOCAL);
  return loaded != nullptr ? reinterpret_cast<Function*>(::dlsym(loaded, name)) : nullptr;
}

void examine_gpus(launch::Facts& facts) {
  facts.nvidia_cards = count_nvidia_cards();
  facts.gpus = machine::detect_gpus(std::getenv("CUDA_VISIBLE_DEVICES")).devices.size();
  if (auto* version = find_function<int(int*)>("libcuda.so.1", "cuDriverGetVersion"))
    version(&facts.cuda_version);
  if (auto* init = find_function<int(unsigned)>("libcuda.so.1", "cuInit")) {
    if (const int error = init(0); error != 0) {
      const char* name = nullptr;
      if (auto* name_of = find_function<int(int, const char**)>("libcuda.so.1", "cuGetErrorName"))
        name_of(error, &name);
      facts.cuda_error = name != nullptr ? name : fmt::format("error {}", error);
    }
  }
  // It is large, and of no use without a GPU.
  if (facts.gpus == 0) return;
  // rt's back end knows a further folder, in which it was linked.
  const std::string back_end = service::Install::of_this_program().library_folder() + "/librt_nccl.so";
  for (const char* library : {"libnccl.so.2", back_end.c_str()}) {
    if (auto* version = find_function<int(int*)>(library, "ncclGetVersion"))
      return void(version(&facts.nccl_version));
  }
}

}  // namespace

launch::Facts examine() {
  launch::Facts facts{.services_error = try_services(),
                      .shared_memory_error = try_shared_memory(),
                      .open_files = limit_of(RLIMIT_NOFILE, &rlimit::rlim_max),
                      .processes = limit_of(RLIMIT_NPROC, &rlimit::rlim_cur),
                      .locked_bytes = limit_of(RLIMIT_MEMLOCK, &rlimit::rlim_cur)};
  if (struct statvfs shm{}; ::statvfs("/dev/shm", &shm) == 0)
    facts.dev_shm_bytes = static_cast<int64_t>(shm.f_bavail * shm.f_frsize);
  std::error_code none;
  facts.has_infiniband = fs::directory_iterator("/sys/class/infiniband", none) != fs::directory_iterator();
  examine_gpus(facts);
  return facts;
}

}  // namespace rt::agent
