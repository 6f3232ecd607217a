/// The insides of the stand-in for libcuda.so.1, which the stand-in for libnccl.so.2 shares.
///
/// It is as unhelpful as the documentation allows. The host cannot touch device memory, a stream's work is
/// done only while somebody waits for it, and what would be undefined on a GPU ends the process with a
/// message.
///
/// CUDA_VISIBLE_DEVICES names the devices. STAND_IN_FOLDER is where ranks meet, and holds `calls`, a line for
/// each notable call of any process. Where STAND_IN_FAULT is `full` no memory can be had, and where it is
/// `slow` an upload takes 2 s.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <string>

struct CUstream_st {
  CUcontext context = nullptr;
  /// Each is called until it returns true.
  std::deque<std::function<bool()>> work;
  size_t done = 0;
  /// While NCCL enqueues in the background.
  bool is_reserved = false;

  void add(std::function<bool()> step);
  /// Tries the first piece of work.
  void advance();
};

struct CUctx_st {
  int ordinal = 0;
  /// The same in every process that sees this device.
  std::string name;
  /// Every device whose name starts with MIG is a slice of one card.
  std::string bus;
  int users = 0;
  CUstream_st default_stream;
};

namespace stand_in {

/// Held throughout each call of the driver's.
std::unique_lock<std::recursive_mutex> lock_machine();

/// Ends the process unless it holds.
void require(bool condition, const std::string& rule);
void record(const std::string& line);
std::string folder();
/// Whether STAND_IN_FAULT has this value now.
bool has_fault(const std::string& name);

CUcontext current_context();
/// Resolves the default stream, and requires that it is the current context's.
CUstream_st& stream_of(CUstream stream);
void drain(CUstream_st& stream);

/// Where the bytes at a device address really are. They must all be in one allocation of `context`.
std::byte* backing(CUcontext context, const void* address, size_t bytes);

}  // namespace stand_in
