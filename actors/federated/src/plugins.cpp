#include "plugins.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "base/failure.hpp"
#include "learn/learner_library.hpp"
#include "plan.hpp"

namespace rt::federated {
namespace {

using learn::learners::LearnerLibrary;

constexpr LearnerLibrary models{"libtorch", "librt_models.so", "RT_MODELS_PLUGIN",
                                "install libtorch-dev and build rt again", "rt's librt_models.so"};
constexpr LearnerLibrary hdf5{"HDF5", "librt_hdf5.so", "RT_HDF5_PLUGIN",
                              "install libhdf5-dev and build rt again", "rt's librt_hdf5.so"};
constexpr LearnerLibrary zlib{"zlib", "libz.so.1", "RT_ZLIB_LIBRARY", "install zlib1g", "libz.so.1"};

const void* library_of(const void* function) {
  Dl_info info{};
  return ::dladdr(function, &info) != 0 ? info.dli_fbase : nullptr;
}

/// Any function of this file would do.
const char* anchor() { return reinterpret_cast<const char*>(&library_of); }

}  // namespace

std::optional<int64_t> offset_of(const void* function) {
  if (function == nullptr) return std::nullopt;
  if (library_of(function) != library_of(anchor()))
    throw InvalidArgument("a strategy's or a model's function must be in the job's own library");
  return static_cast<const char*>(function) - anchor();
}

void* function_at(std::optional<int64_t> offset) {
  return offset ? const_cast<char*>(anchor()) + *offset : nullptr;
}

std::unique_ptr<Model> make_built_in(const ModelSpec& spec, const Task& task) {
  learn::learners::name_processor_to_openblas();
  Model* (*make)(const ModelSpec&, const Task&) = nullptr;
  models.bind(models.open(), make, "rt_make_model_1");
  return std::unique_ptr<Model>(make(spec, task));
}

void read_hdf5_users(const std::string& path, const VisitUser& visit) {
  decltype(&rt_read_hdf5_1) read = nullptr;
  hdf5.bind(hdf5.open(), read, "rt_read_hdf5_1");
  read(path.c_str(), visit);
}

std::vector<uint8_t> read_gzip(const std::string& path, size_t most) {
  void* library = ::dlopen("libz.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) library = zlib.open();
  void* (*open)(const char*, const char*) = nullptr;
  int (*read)(void*, void*, unsigned) = nullptr;
  int (*close)(void*) = nullptr;
  zlib.bind(library, open, "gzopen");
  zlib.bind(library, read, "gzread");
  zlib.bind(library, close, "gzclose");
  const std::unique_ptr<void, int (*)(void*)> file(open(path.c_str(), "rb"), close);
  if (!file) fail_with_errno("cannot open it");
  std::vector<uint8_t> content;
  for (int count = 1; count > 0 && content.size() < most;) {
    const size_t size = content.size();
    content.resize(size + std::min<size_t>(most - size, 64 << 20));
    count = read(file.get(), content.data() + size, content.size() - size);
    if (count < 0) throw Failure("it is damaged");
    content.resize(size + count);
  }
  return content;
}

}  // namespace rt::federated
