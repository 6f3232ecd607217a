// librt_cuda.so. It uses the driver alone, so a job may bring any version of CUDA's runtime.
#include <algorithm>
#include <utility>

#include "../gpu.hpp"
#include "driver.hpp"

/// kernels.cu, as a fat binary.
extern "C" unsigned long long rt_kernel_image[];

namespace rt::collective::device {
namespace {

static_assert(attribute_memory_type == CU_POINTER_ATTRIBUTE_MEMORY_TYPE &&
              attribute_device_ordinal == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL &&
              memory_type_device == CU_MEMORYTYPE_DEVICE);
static_assert(errors_of_no_device == std::array<int, 5>{CUDA_ERROR_STUB_LIBRARY, CUDA_ERROR_NOT_INITIALIZED,
                                                        CUDA_ERROR_DEINITIALIZED, CUDA_ERROR_NO_DEVICE,
                                                        CUDA_ERROR_INVALID_CONTEXT});

constexpr unsigned threads_per_block = 256;
constexpr size_t elements_per_block = 4 * threads_per_block;
constexpr size_t max_blocks_per_segment = 1024;

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

class CudaGpu final : public Gpu {
 public:
  explicit CudaGpu(int ordinal) {
    check_cuda(cuInit(0), "start");
    check_cuda(cuDeviceGet(&device_, ordinal), "find the device");
    check_cuda(cuDevicePrimaryCtxRetain(&context_, device_), "open the device");
  }

  ~CudaGpu() override {
    if (cuCtxPushCurrent(context_) == CUDA_SUCCESS) {
      if (scratch_ != 0) cuMemFree(scratch_);
      if (module_ != nullptr) cuModuleUnload(module_);
      if (event_ != nullptr) cuEventDestroy(event_);
      if (stream_ != nullptr) cuStreamDestroy(stream_);
      cuCtxPopCurrent(&context_);
    }
    cuDevicePrimaryCtxRelease(device_);
  }

  /// Apart from the constructor, so that the destructor undoes it if it fails half way.
  void make_stream() {
    const Current current(context_);
    int least = 0;
    int greatest = 0;
    check_cuda(cuCtxGetStreamPriorityRange(&least, &greatest), "tell its streams' priorities");
    // Other ranks wait for this work, so it goes first. It runs beside the default stream's.
    check_cuda(cuStreamCreateWithPriority(&stream_, CU_STREAM_NON_BLOCKING, greatest), "make a stream");
    check_cuda(cuEventCreate(&event_, CU_EVENT_DISABLE_TIMING), "make an event");
  }

  GpuIdentity identity() const override {
    GpuIdentity identity;
    CUuuid uuid{};
    check_cuda(cuDeviceGetUuid(&uuid, device_), "tell the device's UUID");
    std::ranges::copy(uuid.bytes, identity.uuid.begin());
    check_cuda(cuDeviceGetPCIBusId(identity.bus.data(), identity.bus.size(), device_),
               "tell the device's bus");
    return identity;
  }

  void* context() const override { return context_; }
  void* stream() const override { return stream_; }

  void follow(void* user_stream) override {
    const Current current(context_);
    auto* source = static_cast<CUstream>(user_stream);
    // This may be another thread than the caller. The legacy stream waits for every thread's default one.
    if (source == nullptr || source == CU_STREAM_PER_THREAD) source = CU_STREAM_LEGACY;
    check_cuda(cuEventRecord(event_, source),
               "wait for the buffer's stream, which must be in the primary context of the buffer's device");
    check_cuda(cuStreamWaitEvent(stream_, event_, CU_EVENT_WAIT_DEFAULT), "wait for an event");
  }

  bool is_idle() override {
    const Current current(context_);
    const CUresult result = cuStreamQuery(stream_);
    if (result != CUDA_ERROR_NOT_READY) check_cuda(result, "finish the device's work");
    return result == CUDA_SUCCESS;
  }

  void upload(const void* host, void* device, size_t bytes) override {
    const Current current(context_);
    check_cuda(cuMemcpyHtoDAsync(address_of(device), host, bytes, stream_), "copy to the device");
  }

  void download(const void* device, void* host, size_t bytes) override {
    const Current current(context_);
    check_cuda(cuMemcpyDtoHAsync(host, address_of(device), bytes, stream_), "copy from the device");
  }

  void copy(const void* from, void* to, size_t bytes) override {
    const Current current(context_);
    check_cuda(cuMemcpyDtoDAsync(address_of(to), address_of(from), bytes, stream_), "copy on the device");
  }

  void load_kernels() override {
    if (module_ != nullptr) return;
    const Current current(context_);
    check_cuda(cuModuleLoadData(&module_, rt_kernel_image),
               "load rt's kernels, which need a driver as new as the toolkit that built rt");
    for (size_t i = 0; i < functions_.size(); ++i)
      check_cuda(cuModuleGetFunction(&functions_[i], module_, kernel_names[i]), "find a kernel");
  }

  void launch(Kernel kernel, std::span<const Segment> segments, Type type, int divisor) override {
    const Current current(context_);
    CUfunction function = functions_[static_cast<size_t>(kernel)];
    for (size_t first = 0; first < segments.size(); first += Batch::capacity) {
      const auto rows = segments.subspan(first, std::min(Batch::capacity, segments.size() - first));
      Batch batch{.type = type, .divisor = divisor};
      std::ranges::copy(rows, batch.segments);
      const size_t longest = std::ranges::max(rows, {}, &Segment::count).count;
      const size_t blocks = std::min(longest / elements_per_block + 1, max_blocks_per_segment);
      std::array<void*, 1> parameters{&batch};
      check_cuda(cuLaunchKernel(function, blocks, rows.size(), 1, threads_per_block, 1, 1, 0, stream_,
                                parameters.data(), nullptr),
                 "launch a kernel");
    }
  }

  void* scratch(size_t bytes) override {
    if (bytes > scratch_bytes_) {
      const Current current(context_);
      scratch_bytes_ = 0;
      if (scratch_ != 0) check_cuda(cuMemFree(std::exchange(scratch_, 0)), "free memory");
      CUdeviceptr fresh = 0;
      if (const CUresult result = cuMemAlloc(&fresh, bytes); result != CUDA_SUCCESS) {
        throw Failure("CUDA cannot allocate " + std::to_string(bytes) + " bytes of working space: " +
                      meaning_of(result) + "\n  pass less in one call, or leave more of the GPU free");
      }
      scratch_ = fresh;
      scratch_bytes_ = bytes;
    }
    return reinterpret_cast<void*>(scratch_);  // NOLINT(performance-no-int-to-ptr)
  }

 private:
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  CUevent event_ = nullptr;
  CUmodule module_ = nullptr;
  std::array<CUfunction, kernel_names.size()> functions_{};
  CUdeviceptr scratch_ = 0;
  size_t scratch_bytes_ = 0;
};

std::shared_ptr<Gpu> open_gpu(int ordinal) {
  auto gpu = std::make_shared<CudaGpu>(ordinal);
  gpu->make_stream();
  return gpu;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const CudaPlugin rt_cuda_plugin{.open = open_gpu};

}  // namespace rt::collective::device
