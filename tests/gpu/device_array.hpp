/// Numbers in device memory, for the tests' jobs. The driver is loaded when the first is made, and no thread
/// is left with a current context.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <stdexcept>
#include <string>
#include <vector>

#define RT_TEXT_OF(name) #name
/// Calls a function of the driver's by the name that <cuda.h> gives it, and throws if it fails.
#define RT_DRIVER(function, ...) call_driver<decltype(function)>(RT_TEXT_OF(function), __VA_ARGS__)

template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* const driver = ::dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) throw std::runtime_error("there is no driver");
  if (const CUresult result = reinterpret_cast<Function*>(::dlsym(driver, name))(arguments...))
    throw std::runtime_error(std::string(name) + " gives " + std::to_string(result));
}

/// Makes a device current while it lives. The context is never released, as with CUDA's runtime.
class OnDevice {
 public:
  explicit OnDevice(int ordinal) {
    CUdevice device = 0;
    RT_DRIVER(cuInit, 0);
    RT_DRIVER(cuDeviceGet, &device, ordinal);
    RT_DRIVER(cuDevicePrimaryCtxRetain, &context_, device);
    RT_DRIVER(cuCtxPushCurrent, context_);
  }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { RT_DRIVER(cuCtxPopCurrent, &context_); }

 private:
  CUcontext context_ = nullptr;
};

template <class T>
class DeviceArray {
 public:
  /// The upload is only queued, so whatever reads the numbers has to wait for `stream`.
  explicit DeviceArray(const std::vector<T>& values, int ordinal = 0, CUstream stream = nullptr)
      : size_(values.size()), ordinal_(ordinal) {
    if (size_ == 0) return;
    const OnDevice current(ordinal_);
    RT_DRIVER(cuMemAlloc, &address_, size_ * sizeof(T));
    RT_DRIVER(cuMemcpyHtoDAsync, address_, values.data(), size_ * sizeof(T), stream);
  }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() {
    if (size_ == 0) return;
    const OnDevice current(ordinal_);
    RT_DRIVER(cuMemFree, address_);
  }

  T* data() const { return reinterpret_cast<T*>(address_); }  // NOLINT(performance-no-int-to-ptr)
  size_t size() const { return size_; }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    if (size_ == 0) return values;
    const OnDevice current(ordinal_);
    RT_DRIVER(cuMemcpyDtoH, values.data(), address_, size_ * sizeof(T));
    return values;
  }

 private:
  size_t size_;
  int ordinal_;
  CUdeviceptr address_ = 0;
};
