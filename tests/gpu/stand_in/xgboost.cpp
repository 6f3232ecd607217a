// Passes for a CUDA build of XGBoost, in front of the real one. It prints each device that a booster is
// given. With STAND_IN_FAULT set, it does not hide that the real one falls back to the CPU.
#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" {

int XGBuildInfo(const char** json) {
  *json = R"({"USE_CUDA":true})";
  return 0;
}

int XGBoosterSetParam(void* booster, const char* name, const char* value) {
  // rt sets this on no booster that trains.
  thread_local bool is_probe = false;
  is_probe |= std::string_view(name) == "num_feature";
  if (!is_probe && std::string_view(name) == "device") {
    std::fprintf(stderr, "training on %s, which is GPU %s\n", value, std::getenv("CUDA_VISIBLE_DEVICES"));
    return 0;
  }
  return real<decltype(XGBoosterSetParam)>(__func__)(booster, name, value);
}

int XGBoosterSaveJsonConfig(void* booster, std::uint64_t* size, const char** json) {
  const int status = real<decltype(XGBoosterSaveJsonConfig)>(__func__)(booster, size, json);
  if (std::getenv("STAND_IN_FAULT") == nullptr)
    *json = R"({"learner":{"generic_param":{"device":"cuda:0"}}})";
  return status;
}
}
