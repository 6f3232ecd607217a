// librt_nccl.so. docs/gpus.md lists the rule of NCCL's that each call here obeys.
#include <nccl.h>

#include <atomic>
#include <bit>
#include <mutex>
#include <utility>

#include "../../interruption.hpp"
#include "../communicator.hpp"
#include "../poll.hpp"
#include "driver.hpp"

namespace rt::collective::device {
namespace {

using namespace std::chrono_literals;

constexpr auto finalize_limit = 2s;
constexpr auto abort_limit = 1s;

void check_nccl(ncclResult_t result, const char* what) {
  if (result == ncclSuccess || result == ncclInProgress) return;
  const std::string detail = ncclGetLastError(nullptr);
  // It may stem from a member's death, which the roll tells better.
  throw Interrupted(std::string("NCCL cannot ") + what + ": " + ncclGetErrorString(result) +
                    (detail.empty() ? "" : " (" + detail + ")"));
}

ncclDataType_t nccl_type(Type type) {
  switch (type) {
    case Type::int8: return ncclInt8;
    case Type::bytes:
    case Type::uint8: return ncclUint8;
    case Type::int32: return ncclInt32;
    case Type::uint32: return ncclUint32;
    case Type::int64: return ncclInt64;
    case Type::uint64: return ncclUint64;
    case Type::float16: return ncclFloat16;
    case Type::bfloat16: return ncclBfloat16;
    case Type::float32: return ncclFloat32;
    case Type::float64: return ncclFloat64;
    // NCCL refuses it.
    default: return ncclNumTypes;
  }
}

ncclResult_t issue(const Transfer& transfer, ncclComm_t comm, cudaStream_t stream) {
  const auto& [kind, from, to, count, own_type, own_op, peer] = transfer;
  const ncclDataType_t type = nccl_type(own_type);
  const ncclRedOp_t op = own_op == Op::min ? ncclMin : own_op == Op::max ? ncclMax : ncclSum;
  switch (kind) {
    case Kind::allreduce: return ncclAllReduce(from, to, count, type, op, comm, stream);
    case Kind::broadcast: return ncclBroadcast(from, to, count, type, peer, comm, stream);
    case Kind::reduce: return ncclReduce(from, to, count, type, op, peer, comm, stream);
    case Kind::allgather: return ncclAllGather(from, to, count, type, comm, stream);
    case Kind::reduce_scatter: return ncclReduceScatter(from, to, count, type, op, comm, stream);
    case Kind::send: return ncclSend(from, count, type, peer, comm, stream);
    case Kind::receive: return ncclRecv(to, count, type, peer, comm, stream);
    default: return ncclInvalidArgument;
  }
}

/// What a communicator shares with the thread that ends it, which may outlive it.
struct Handle {
  std::shared_ptr<Gpu> gpu;
  /// Held for each call of NCCL's.
  std::mutex mutex;
  ncclComm_t comm = nullptr;
  std::atomic<bool> has_ended = false;

  ncclResult_t state() const {
    ncclResult_t state = ncclSuccess;
    const ncclResult_t asked = ncclCommGetAsyncError(comm, &state);
    return asked != ncclSuccess ? asked : state;
  }

  bool finalize() const {
    ncclResult_t result = ncclCommFinalize(comm);
    if (result != ncclSuccess && result != ncclInProgress) return false;
    poll_until([&] { return (result = state()) != ncclInProgress; }, finalize_limit);
    return result == ncclSuccess;
  }

  /// Both ways can block until the other ranks on this host have ended theirs.
  void end(bool in_order) {
    ncclComm_t last = nullptr;
    const bool is_current = cuCtxPushCurrent(static_cast<CUcontext>(gpu->context())) == CUDA_SUCCESS;
    {
      const std::lock_guard lock(mutex);
      in_order = in_order && comm != nullptr && state() == ncclSuccess && finalize();
      last = std::exchange(comm, nullptr);
    }
    if (last != nullptr) in_order ? ncclCommDestroy(last) : ncclCommAbort(last);
    if (CUcontext popped = nullptr; is_current) cuCtxPopCurrent(&popped);
    has_ended = true;
  }
};

class NcclCommunicator final : public Communicator {
 public:
  explicit NcclCommunicator(std::shared_ptr<Gpu> gpu) { handle_->gpu = std::move(gpu); }

  ~NcclCommunicator() override {
    if (begin_to_end(true))
      poll_until([&] { return handle_->has_ended.load(); }, finalize_limit + abort_limit);
  }

  void join(const UniqueId& id, int rank, int size) override {
    const char* const what = "connect the ranks";
    with_nccl([&] {
      ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
      config.blocking = 0;
      check_nccl(ncclCommInitRankConfig(&handle_->comm, size, std::bit_cast<ncclUniqueId>(id), rank, &config),
                 what);
    });
    poll_until([&] { return is_settled(what); });
  }

  void enqueue(std::span<const Transfer> transfers) override {
    const char* const what = "start the call";
    with_nccl([&] {
      auto* const stream = static_cast<cudaStream_t>(handle_->gpu->stream());
      check_nccl(ncclGroupStart(), what);
      ncclResult_t result = ncclSuccess;
      for (const Transfer& transfer : transfers) {
        if (result == ncclSuccess || result == ncclInProgress)
          result = issue(transfer, handle_->comm, stream);
      }
      // The group belongs to the thread, so it is closed even after an error.
      const ncclResult_t closed = ncclGroupEnd();
      check_nccl(result, what);
      check_nccl(closed, what);
    });
    poll_until([&] { return is_settled(what); });
  }

  void finish() override {
    poll_until([&] {
      // In this order, since a stream that an error or an abort has emptied is idle too.
      const bool is_idle = handle_->gpu->is_idle();
      return is_settled("finish the call") && is_idle;
    });
  }

  void abort() override { begin_to_end(false); }

  void await_abort() override {
    poll_until([&] { return handle_->has_ended.load(); }, abort_limit);
  }

 private:
  template <class Calls>
  auto with_nccl(const Calls& calls) -> decltype(calls()) {
    const std::lock_guard lock(handle_->mutex);
    if (is_ending_) throw Interrupted();
    const Current current(handle_->gpu->context());
    return calls();
  }

  bool is_settled(const char* what) {
    const ncclResult_t state = with_nccl([&] { return handle_->state(); });
    check_nccl(state, what);
    return state == ncclSuccess;
  }

  /// False if it had begun already.
  bool begin_to_end(bool in_order) {
    if (is_ending_.exchange(true)) return false;
    std::thread([handle = handle_, in_order] { handle->end(in_order); }).detach();
    return true;
  }

  const std::shared_ptr<Handle> handle_ = std::make_shared<Handle>();
  std::atomic<bool> is_ending_ = false;
};

int nccl_version() {
  int version = 0;
  check_nccl(ncclGetVersion(&version), "tell its version");
  return version;
}

UniqueId new_nccl_id() {
  ncclUniqueId id{};
  check_nccl(ncclGetUniqueId(&id), "listen for the other ranks");
  return std::bit_cast<UniqueId>(id);
}

std::shared_ptr<Communicator> open_communicator(std::shared_ptr<Gpu> gpu) {
  return std::make_shared<NcclCommunicator>(std::move(gpu));
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const NcclPlugin rt_nccl_plugin{
    .version = nccl_version, .new_id = new_nccl_id, .open = open_communicator};

}  // namespace rt::collective::device
