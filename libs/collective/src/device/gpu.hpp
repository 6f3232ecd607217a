/// One device, as librt_cuda.so offers it. Only the plugins include CUDA's headers.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "kernels.hpp"

namespace rt::collective::device {

struct GpuIdentity {
  std::array<char, 16> uuid{};
  /// The slices of one MIG device have this in common.
  std::array<char, 32> bus{};
};

/// Has a stream of its own, in the device's primary context. Any thread may use it, one at a time, and keeps
/// its own current context. All work is only queued, and all errors are thrown as a Failure.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual GpuIdentity identity() const = 0;
  virtual void* context() const = 0;
  virtual void* stream() const = 0;

  /// Makes later work wait for what is now queued on `user_stream`.
  virtual void follow(void* user_stream) = 0;
  virtual bool is_idle() = 0;

  virtual void upload(const void* host, void* device, size_t bytes) = 0;
  virtual void download(const void* device, void* host, size_t bytes) = 0;
  virtual void copy(const void* from, void* to, size_t bytes) = 0;

  /// Before the first `launch`. It may wait for all that runs on the device, so call it while NCCL is idle.
  virtual void load_kernels() = 0;
  virtual void launch(Kernel kernel, std::span<const Segment> segments, Type type, int divisor) = 0;

  /// Device memory that lasts until the next call of this, which must find the stream idle.
  virtual void* scratch(size_t bytes) = 0;
};

/// What the plugin exports as `rt_cuda_plugin`.
struct CudaPlugin {
  std::shared_ptr<Gpu> (*open)(int ordinal);
};

/// The few numbers of <cuda.h> by which a build without it tells where a pointer points.
inline constexpr int attribute_memory_type = 2;
inline constexpr int attribute_device_ordinal = 9;
inline constexpr unsigned memory_type_device = 2;
/// Stub library, not initialised, shut down, no device and no context: with these, no memory is a device's.
inline constexpr std::array errors_of_no_device{34, 3, 4, 100, 201};

}  // namespace rt::collective::device
