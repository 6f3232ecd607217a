/// What both plugins need around a call of CUDA's driver.
#pragma once

#include <cuda.h>

#include <string>

#include "base/failure.hpp"

namespace rt::collective::device {

inline std::string meaning_of(CUresult result) {
  const char* text = nullptr;
  return cuGetErrorString(result, &text) == CUDA_SUCCESS ? text : "error " + std::to_string(result);
}

inline void check_cuda(CUresult result, const char* what) {
  if (result != CUDA_SUCCESS) throw Failure(std::string("CUDA cannot ") + what + ": " + meaning_of(result));
}

/// Makes a context current on this thread, and then gives the thread its own back.
class Current {
 public:
  explicit Current(void* context) {
    check_cuda(cuCtxPushCurrent(static_cast<CUcontext>(context)), "make the device current");
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() { cuCtxPopCurrent(&popped_); }

 private:
  CUcontext popped_ = nullptr;
};

}  // namespace rt::collective::device
