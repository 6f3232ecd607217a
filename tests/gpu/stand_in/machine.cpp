// Devices and contexts.
#include "machine.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <vector>

namespace stand_in {
namespace {

thread_local std::vector<CUcontext> context_stack;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::deque<CUctx_st>& devices() {
  static auto* const all = new std::deque<CUctx_st>;
  return *all;
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_machine() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

void require(bool condition, const std::string& rule) {
  if (condition) return;
  record("broken: " + rule);
  std::fprintf(stderr, "the stand-in requires that %s\n", rule.c_str());
  std::abort();
}

void record(const std::string& line) { std::ofstream(folder() + "/calls", std::ios::app) << line + "\n"; }

std::string folder() { return variable("STAND_IN_FOLDER"); }

bool has_fault(const std::string& name) { return variable("STAND_IN_FAULT") == name; }

CUcontext current_context() {
  require(!context_stack.empty() && context_stack.back()->users > 0, "a live context is current");
  return context_stack.back();
}

}  // namespace stand_in

using namespace stand_in;

CUresult cuInit(unsigned) {
  const auto lock = lock_machine();
  if (!devices().empty()) return CUDA_SUCCESS;
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  std::istringstream names(variable("CUDA_VISIBLE_DEVICES"));
  for (std::string name; std::getline(names, name, ',');) {
    CUctx_st& device = devices().emplace_back();
    device.ordinal = static_cast<int>(devices().size()) - 1;
    device.name = name + "@" + host.data();
    device.bus = name.starts_with("MIG") ? std::string("MIG@") + host.data() : device.name;
    device.default_stream.context = &device;
  }
  return devices().empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == CUDA_ERROR_OUT_OF_MEMORY    ? "out of memory"
          : error == CUDA_ERROR_INVALID_DEVICE ? "invalid device ordinal"
          : error == CUDA_ERROR_INVALID_HANDLE ? "invalid resource handle"
                                               : nullptr;
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int* count) {
  const auto lock = lock_machine();
  *count = static_cast<int>(devices().size());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  const auto lock = lock_machine();
  if (devices().empty()) return CUDA_ERROR_NOT_INITIALIZED;
  if (ordinal < 0 || ordinal >= std::ssize(devices())) return CUDA_ERROR_INVALID_DEVICE;
  // A handle is not an ordinal.
  *device = ~ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  const size_t hash = std::hash<std::string>{}(devices().at(~device).name);
  *uuid = {};
  std::memcpy(uuid->bytes + sizeof *uuid - sizeof hash, &hash, sizeof hash);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* bus, int size, CUdevice device) {
  std::snprintf(bus, size, "%zx", std::hash<std::string>{}(devices().at(~device).bus));
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  const auto lock = lock_machine();
  *context = &devices().at(~device);
  ++(*context)->users;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  const auto lock = lock_machine();
  require(devices().at(~device).users-- > 0, "a context is released no more often than it is retained");
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  context_stack.push_back(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  require(!context_stack.empty(), "a context is popped only after one was pushed");
  *context = context_stack.back();
  context_stack.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = context_stack.empty() ? nullptr : context_stack.back();
  return CUDA_SUCCESS;
}
