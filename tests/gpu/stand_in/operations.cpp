// Groups, and the operations in them.
#include <algorithm>
#include <csignal>
#include <utility>

#include "comm.hpp"

namespace stand_in {
namespace {

struct Operation {
  std::string name;
  const void* from;
  void* to;
  size_t count;
  ncclDataType_t type;
  ncclRedOp_t op;
  int peer;
  ncclComm_t comm;
  cudaStream_t stream;
  /// Of its file, once it has begun.
  std::string file{};

  size_t bytes() const { return count * width_of(type); }
  bool is_between_two() const { return name == "ncclSend" || name == "ncclRecv"; }
  bool is_read_here() const { return name != "ncclRecv" && (name != "ncclBroadcast" || peer == comm->rank); }
  bool is_written_here() const { return name != "ncclSend" && (name != "ncclReduce" || peer == comm->rank); }
  size_t bytes_read() const {
    return !is_read_here() ? 0 : bytes() * (name == "ncclReduceScatter" ? comm->size : 1);
  }
  size_t bytes_written() const {
    return !is_written_here() ? 0 : bytes() * (name == "ncclAllGather" ? comm->size : 1);
  }

  /// What the ranks must agree on. It starts the file.
  std::string heading() const {
    const std::string shape = std::to_string(count) + " " + std::to_string(type) + "\n";
    return is_between_two() ? shape
                            : name + " " + std::to_string(op) + " " + std::to_string(peer) + " " + shape;
  }

  void post(const std::string& file_name) const {
    const auto* data = reinterpret_cast<const char*>(backing(comm->context, from, bytes_read()));
    comm->post(file_name, heading().append(data, data + bytes_read()));
  }

  std::string fetch(const std::string& file_name) const {
    std::string content = comm->read(file_name);
    require(content.starts_with(heading()), "the ranks make the same calls in the same order");
    return content.erase(0, heading().size());
  }
};

thread_local int group_depth = 0;
thread_local std::vector<Operation> group;

void require_no_overlap(const Operation& call) {
  const auto from = reinterpret_cast<uintptr_t>(call.from);
  const auto to = reinterpret_cast<uintptr_t>(call.to);
  if (call.bytes_read() == 0 || call.bytes_written() == 0) return;
  const size_t own_block = call.comm->rank * call.bytes();
  const bool is_in_place = call.name == "ncclAllGather"       ? from == to + own_block
                           : call.name == "ncclReduceScatter" ? to == from + own_block
                                                              : from == to;
  require(is_in_place || from + call.bytes_read() <= to || to + call.bytes_written() <= from,
          "buffers overlap only as NCCL's in-place calls have them");
}

void combine(const Operation& call) {
  std::byte* to = backing(call.comm->context, call.to, call.bytes_written());
  for (int rank = 0; rank < call.comm->size; ++rank) {
    const std::string theirs = call.fetch(call.file + std::to_string(rank));
    if (to == nullptr || theirs.empty()) continue;
    const char* from =
        theirs.data() + (call.name == "ncclReduceScatter" ? call.comm->rank * call.bytes() : 0);
    if (call.name == "ncclAllGather" || call.name == "ncclBroadcast" || rank == 0) {
      std::copy_n(reinterpret_cast<const std::byte*>(from), call.bytes(),
                  to + (call.name == "ncclAllGather" ? rank * call.bytes() : 0));
    } else {
      reduce_into(to, from, call.count, call.type, call.op);
    }
  }
}

bool try_collective(Operation& call) {
  ncclComm& comm = *call.comm;
  const auto name_of = [](size_t number) { return "call" + std::to_string(number) + "."; };
  if (call.file.empty()) {
    call.file = name_of(++comm.collectives);
    call.post(call.file + std::to_string(comm.rank));
  }
  if (!comm.all_have(call.file)) return false;
  combine(call);
  comm.remove(name_of(comm.collectives - 1) + std::to_string(comm.rank));
  return true;
}

/// A send lasts until it is received.
bool try_between_two(Operation& call) {
  ncclComm& comm = *call.comm;
  const bool sends = call.name == "ncclSend";
  if (call.file.empty()) {
    call.file = "from" + std::to_string(sends ? comm.rank : call.peer) + "to" +
                std::to_string(sends ? call.peer : comm.rank) + "." +
                std::to_string((sends ? comm.sent : comm.received)[call.peer]++);
    if (sends) call.post(call.file);
  }
  if (sends) return !comm.has(call.file);
  if (!comm.has(call.file)) return false;
  std::ranges::copy(call.fetch(call.file),
                    reinterpret_cast<char*>(backing(comm.context, call.to, call.bytes())));
  comm.remove(call.file);
  return true;
}

/// Sends and receives go on side by side, and the rest in order.
bool try_group(ncclComm& comm, std::vector<Operation>& calls) {
  if (comm.has_ended) return true;
  if (has_fault("die")) ::raise(SIGKILL);
  if (has_fault("error") && comm.state == ncclSuccess) comm.state = ncclSystemError;
  if (comm.state != ncclSuccess) return false;
  for (auto call = calls.begin(); call != calls.end();) {
    if (call->is_between_two() ? try_between_two(*call) : try_collective(*call)) {
      record(call->name + " " + std::to_string(comm.size));
      call = calls.erase(call);
    } else if (call->is_between_two()) {
      ++call;
    } else {
      break;
    }
  }
  return calls.empty();
}

ncclResult_t submit(Operation call) {
  const auto lock = lock_machine();
  require_ready(call.comm);
  if (call.type >= ncclFloat8e4m3 || call.peer < 0 || call.peer >= call.comm->size)
    return ncclInvalidArgument;
  require(stream_of(call.stream).context == call.comm->context, "a stream is on its communicator's device");
  require(group.empty() || (group[0].comm == call.comm && group[0].stream == call.stream),
          "a group has one communicator and one stream");
  require_no_overlap(call);
  ncclGroupStart();
  group.push_back(std::move(call));
  return ncclGroupEnd();
}

}  // namespace
}  // namespace stand_in

using namespace stand_in;

ncclResult_t ncclGroupStart() {
  ++group_depth;
  return ncclSuccess;
}

/// The group reaches its stream only when the communicator is next asked for its state.
ncclResult_t ncclGroupEnd() {
  const auto lock = lock_machine();
  require(group_depth-- > 0, "a group is ended by the thread that started it");
  if (group_depth > 0 || group.empty()) return ncclSuccess;
  ncclComm_t comm = group[0].comm;
  CUstream_st* stream = &stream_of(group[0].stream);
  stream->is_reserved = true;
  comm->state = ncclInProgress;
  comm->background = [comm, stream, calls = std::exchange(group, {})]() mutable {
    stream->is_reserved = false;
    stream->add([comm, calls]() mutable { return try_group(*comm, calls); });
    return ncclSuccess;
  };
  return ncclInProgress;
}

ncclResult_t ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t comm, cudaStream_t stream) {
  return submit({__func__, from, to, count, type, op, 0, comm, stream});
}

ncclResult_t ncclBroadcast(const void* from, void* to, size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, cudaStream_t stream) {
  return submit({__func__, from, to, count, type, ncclSum, root, comm, stream});
}

ncclResult_t ncclReduce(const void* from, void* to, size_t count, ncclDataType_t type, ncclRedOp_t op,
                        int root, ncclComm_t comm, cudaStream_t stream) {
  return submit({__func__, from, to, count, type, op, root, comm, stream});
}

ncclResult_t ncclAllGather(const void* from, void* to, size_t count, ncclDataType_t type, ncclComm_t comm,
                           cudaStream_t stream) {
  return submit({__func__, from, to, count, type, ncclSum, 0, comm, stream});
}

ncclResult_t ncclReduceScatter(const void* from, void* to, size_t count, ncclDataType_t type, ncclRedOp_t op,
                               ncclComm_t comm, cudaStream_t stream) {
  return submit({__func__, from, to, count, type, op, 0, comm, stream});
}

ncclResult_t ncclSend(const void* from, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return submit({__func__, from, nullptr, count, type, ncclSum, peer, comm, stream});
}

ncclResult_t ncclRecv(void* to, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return submit({__func__, nullptr, to, count, type, ncclSum, peer, comm, stream});
}
