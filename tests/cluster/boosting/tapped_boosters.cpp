/// The real boosters, with two changes. XGBoost claims to be a CUDA build that finds every device but
/// BLIND_GPU, and prints the device that it is given. And a process's 26th round lasts as long as there is a
/// file called `hold`.

#include <dlfcn.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

template <class Function>
Function* real(Function*, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// rt looks for a device with a booster that trains nothing, on a thread of its own.
thread_local bool is_probe = false;

void begin_round() {
  static int rounds = 0;
  if (++rounds != 26) return;
  while (access("hold", F_OK) == 0) usleep(10'000);
}

}  // namespace

extern "C" int XGBuildInfo(const char** json) {
  *json = R"({"USE_CUDA":true})";
  return 0;
}

extern "C" int XGBoosterSetParam(void* booster, const char* name, const char* value) {
  is_probe |= std::strcmp(name, "num_feature") == 0;
  if (std::strcmp(name, "device") != 0) return real(XGBoosterSetParam, __func__)(booster, name, value);
  if (!is_probe) std::fprintf(stderr, "XGBoost was given device=%s\n", value);
  return 0;
}

extern "C" int XGBoosterSaveJsonConfig(void* booster, std::uint64_t* size, const char** json) {
  const int status = real(XGBoosterSaveJsonConfig, __func__)(booster, size, json);
  const char* blind = std::getenv("BLIND_GPU");
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (blind == nullptr || visible == nullptr || std::strcmp(blind, visible) != 0)
    *json = R"({"learner":{"generic_param":{"device":"cuda:0"}}})";
  return status;
}

extern "C" int XGBoosterUpdateOneIter(void* booster, int round, void* matrix) {
  begin_round();
  return real(XGBoosterUpdateOneIter, __func__)(booster, round, matrix);
}

extern "C" int LGBM_BoosterUpdateOneIter(void* booster, int* is_stuck) {
  begin_round();
  return real(LGBM_BoosterUpdateOneIter, __func__)(booster, is_stuck);
}
