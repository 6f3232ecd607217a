// Streams and events. No stream is ever freed, since work may wait on one that was destroyed.
#include <thread>

#include "machine.hpp"

using namespace stand_in;

struct CUevent_st {
  CUcontext context;
  CUstream_st* stream = nullptr;
  /// It has happened once that stream has done so much.
  size_t position = 0;
};

void CUstream_st::add(std::function<bool()> step) {
  require(!is_reserved, "a stream is left alone while NCCL's call on it is in progress");
  work.push_back(std::move(step));
}

void CUstream_st::advance() {
  if (work.empty() || !work.front()()) return;
  work.pop_front();
  ++done;
}

namespace stand_in {
namespace {

CUstream_st& resolve(CUstream stream) {
  require(stream != CU_STREAM_PER_THREAD, "no thread's default stream is taken for another's");
  return stream == nullptr || stream == CU_STREAM_LEGACY ? current_context()->default_stream : *stream;
}

}  // namespace

CUstream_st& stream_of(CUstream stream) {
  require(resolve(stream).context == current_context(), "a stream is live, and its context is current");
  return resolve(stream);
}

void drain(CUstream_st& stream) {
  for (stream.advance(); !stream.work.empty(); stream.advance()) std::this_thread::yield();
}

}  // namespace stand_in

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  const auto lock = lock_machine();
  current_context();
  *least = 0;
  *greatest = -5;
  return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int) {
  const auto lock = lock_machine();
  require(flags == CU_STREAM_NON_BLOCKING, "a stream runs beside the default one");
  static auto* const streams = new std::deque<CUstream_st>;
  *stream = &streams->emplace_back(CUstream_st{.context = current_context()});
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  const auto lock = lock_machine();
  stream_of(stream).context = nullptr;
  return CUDA_SUCCESS;
}

/// One answer does one piece of work, and tells how things stood before it.
CUresult cuStreamQuery(CUstream handle) {
  const auto lock = lock_machine();
  CUstream_st& stream = stream_of(handle);
  require(!stream.is_reserved, "a stream is not asked while NCCL's call on it is in progress");
  if (stream.work.empty()) return CUDA_SUCCESS;
  stream.advance();
  return CUDA_ERROR_NOT_READY;
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  const auto lock = lock_machine();
  *event = new CUevent_st{current_context()};
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  delete event;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream handle) {
  const auto lock = lock_machine();
  CUstream_st& stream = resolve(handle);
  if (stream.context != event->context) return CUDA_ERROR_INVALID_HANDLE;
  event->stream = &stream;
  event->position = stream.done + stream.work.size();
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  const auto lock = lock_machine();
  stream_of(stream).add([seen = *event] {
    if (seen.stream == nullptr || seen.stream->done >= seen.position) return true;
    seen.stream->advance();
    return false;
  });
  return CUDA_SUCCESS;
}
