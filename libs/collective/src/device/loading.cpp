#include "loading.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "base/failure.hpp"

namespace rt::collective::device {
namespace {

/// `if_absent` is the message for a build without that plugin.
const void* load_plugin(const std::string& name, const char* if_absent) {
  Dl_info self{};
  ::dladdr(reinterpret_cast<void*>(&load_plugin), &self);
  const auto file = std::filesystem::absolute(self.dli_fname).replace_filename("lib" + name + ".so");
  if (!std::filesystem::exists(file)) throw Failure(if_absent);
  void* library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* table = library != nullptr ? ::dlsym(library, (name + "_plugin").c_str()) : nullptr;
  if (table == nullptr) throw Failure(::dlerror());
  return table;
}

}  // namespace

const CudaPlugin& cuda_plugin() {
  static const void* const table =
      load_plugin("rt_cuda",
                  "a buffer is on a GPU, but this node's rt was built without the CUDA toolkit\n"
                  "  copy it to host memory, or build rt where nvcc is found");
  return *static_cast<const CudaPlugin*>(table);
}

const NcclPlugin& nccl_plugin() {
  static const void* const table = load_plugin("rt_nccl", "its rt was built without nccl.h");
  return *static_cast<const NcclPlugin*>(table);
}

}  // namespace rt::collective::device
