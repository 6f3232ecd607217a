// Modules and launches. A launch runs rt's own kernel for each thread of the grid, on the CPU.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <vector_types.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <string_view>

#include "machine.hpp"

namespace {
uint3 blockIdx, threadIdx;
dim3 gridDim, blockDim;
}  // namespace

#include "device/plugins/kernels.cu"

using namespace stand_in;
using rt::collective::Type;
using rt::collective::device::Batch;

struct CUmod_st {
  std::string_view image;
};

struct CUfunc_st {
  std::string_view name;
  void (*body)(Batch);
  /// The bytes of an element that it reads and of one that it writes, or 0 for those of the batch's type.
  size_t from_width;
  size_t to_width;
};

namespace {

std::array functions{CUfunc_st{"rt_scale", rt::collective::device::rt_scale, 0, 0},
                     CUfunc_st{"rt_narrow", rt::collective::device::rt_narrow, 4, 2},
                     CUfunc_st{"rt_widen", rt::collective::device::rt_widen, 2, 4}};

std::byte* aligned_backing(CUcontext context, const void* address, size_t count, size_t width, Type type) {
  constexpr std::array<size_t, 13> widths{1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
  if (width == 0) width = widths.at(static_cast<size_t>(type));
  require(reinterpret_cast<uintptr_t>(address) % width == 0, "a kernel's numbers are aligned");
  return backing(context, address, count * width);
}

void run_grid(CUcontext context, const CUfunc_st& function, Batch batch) {
  for (auto& [from, to, count] : std::span(batch.segments).first(gridDim.y)) {
    from = aligned_backing(context, from, count, function.from_width, batch.type);
    to = aligned_backing(context, to, count, function.to_width, batch.type);
  }
  for (blockIdx.y = 0; blockIdx.y < gridDim.y; ++blockIdx.y) {
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) {
      for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) function.body(batch);
    }
  }
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  struct {
    uint32_t magic;
    uint16_t version;
    uint16_t header_bytes;
    uint64_t body_bytes;
  } header{};
  const auto lock = lock_machine();
  current_context();
  std::memcpy(&header, image, sizeof header);
  if (header.magic != 0xba55ed50) return CUDA_ERROR_INVALID_IMAGE;
  *module = new CUmod_st{{static_cast<const char*>(image), header.header_bytes + header.body_bytes}};
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  delete module;
  return CUDA_SUCCESS;
}

/// The name must be in the PTX that nvcc made, too.
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const auto found = std::ranges::find(functions, name, &CUfunc_st::name);
  const bool is_in_image = module->image.find(std::string(".entry ") + name + "(") != std::string_view::npos;
  if (found == functions.end() || !is_in_image) return CUDA_ERROR_NOT_FOUND;
  *function = &*found;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned, CUstream stream,
                        void** parameters, void**) {
  const auto lock = lock_machine();
  require(function != nullptr, "a kernel is loaded before it is launched");
  require(grid_x > 0 && grid_y > 0 && grid_y <= Batch::capacity && block_x > 0 && block_x <= 1024 &&
              grid_z == 1 && block_y == 1 && block_z == 1,
          "a grid has a shape that the kernels take");
  record(std::string(function->name));
  stream_of(stream).add([=, context = current_context(), batch = *static_cast<Batch*>(parameters[0])] {
    gridDim = {grid_x, grid_y};
    blockDim = {block_x};
    run_grid(context, *function, batch);
    return true;
  });
  return CUDA_SUCCESS;
}
