#include "learn/learner_library.hpp"

#include "messages.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <new>

namespace rt::learn::learners {
namespace {

std::string program_folder() {
  std::string path(PATH_MAX, '\0');
  const ssize_t length = readlink("/proc/self/exe", path.data(), path.size());
  return length > 0 ? path.substr(0, path.rfind('/', length - 1)) : ".";
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

Error unusable(const LearnerLibrary& library) {
  const char* cause = dlerror();
  return Error{cat({"cannot load ", library.title, ": ", cause != nullptr ? cause : library.file, "; ",
                    library.remedy, ", or set ", library.variable, " to ", library.wanted})};
}

}  // namespace

std::optional<std::string> variable_value(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return {};
  return value;
}

std::optional<std::string> installed_file(std::string_view name) {
  for (std::string_view place : {"/", "/../lib/rt/"}) {
    std::string path = cat({program_folder(), place, name});
    if (exists(path)) return path;
  }
  return {};
}

void throw_failure_of(std::string_view library, std::string_view cause) {
  cause = cause.substr(0, cause.find('\n'));
  for (std::string_view sign : {"bad_alloc", "bad allocation", "allocate memory", "MemoryError"}) {
    if (cause.find(sign) != std::string_view::npos) throw std::bad_alloc();
  }
  throw Error(cat({library, " failed: ", cause}));
}

void name_processor_to_openblas() {
#ifdef __x86_64__
  const bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512bw");
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    setenv("OPENBLAS_CORETYPE", has_avx512 ? "SkylakeX" : "Haswell", 0);
  }
#endif
}

std::optional<std::string> LearnerLibrary::missing() const {
  // A library that the user names is never swapped for another behind their back.
  if (const auto named = variable_value(variable)) {
    // The loader searches its own folders for a name with no slash.
    if (exists(*named) || named->find('/') == std::string::npos) return {};
    return cat({"cannot load ", title, ": there is no ", *named, "; set ", variable, " to ", wanted});
  }
  if (installed_file(file)) return {};
  const std::string folder = program_folder();
  return cat({title, " is not installed: there is no ", file, " in ", folder, " or ", folder, "/../lib/rt; ",
              remedy, ", or set ", variable, " to that file"});
}

void* LearnerLibrary::open() const {
  if (const auto cause = missing()) throw Error(*cause);
  const std::string path = variable_value(variable).value_or(installed_file(file).value_or(""));
  void* const handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) throw unusable(*this);
  return handle;
}

void* LearnerLibrary::symbol(void* handle, const char* name) const {
  void* const address = dlsym(handle, name);
  if (address == nullptr) throw unusable(*this);
  return address;
}

}  // namespace rt::learn::learners
