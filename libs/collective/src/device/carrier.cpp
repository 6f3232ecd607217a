#include "carrier.hpp"

#include <algorithm>

#include "blocks.hpp"

namespace rt::collective::device {
namespace {

/// NCCL's own mean rounds otherwise than the host's.
Op nccl_op(const Call& call) { return call.op == Op::mean ? Op::sum : call.op; }

bool is_even(const std::vector<size_t>& counts) {
  return std::ranges::count(counts, counts.front()) == std::ssize(counts);
}

Memory input_of(const Call& call) { return memory_of(call.input, call.type); }
Memory output_of(const Call& call) { return memory_of(call.outputs[0], call.type); }

}  // namespace

std::string beyond_nccl(const Call& call) {
  if (call.kind != Kind::allreduce && call.kind != Kind::reduce && call.kind != Kind::reduce_scatter)
    return {};
  if (call.op == Op::adasum) return "NCCL has no Adasum";
  return nccl_reduces(call.type) ? "" : "NCCL cannot reduce 16-bit integers";
}

// What is only moved is moved as bytes, so that any type will do.
void Carrier::run(const Call& call) const {
  switch (call.kind) {
    case Kind::allreduce: allreduce(call); break;
    case Kind::reduce: reduce(call); break;
    case Kind::allgather: allgather(call); break;
    case Kind::reduce_scatter: reduce_scatter(call); break;
    case Kind::all_to_all: all_to_all(call); break;
    default:
      const Memory data = call.kind == Kind::send ? input_of(call) : output_of(call);
      enqueue_one({call.kind, data.data(), data.data(), data.size(), Type::bytes, Op::sum, call.peer});
  }
  nccl.finish();
}

void Carrier::receive_to_host(const Call& call) const {
  const Memory data = output_of(call);
  void* arrival = gpu.scratch(data.size());
  enqueue_one({Kind::receive, nullptr, arrival, data.size(), Type::bytes, Op::sum, call.peer});
  // A download may block, past any abort, until the work before it is done.
  nccl.finish();
  gpu.download(arrival, data.data(), data.size());
  nccl.finish();
}

void Carrier::divide_output(const Call& call) const {
  const auto& [data, count] = call.outputs[0];
  if (call.op == Op::mean && count > 0 && size > 1)
    gpu.launch(Kernel::scale, std::array{Segment{data, data, count}}, call.type, size);
}

const std::byte* Carrier::safe_input(const Call& call, bool in_place) const {
  const Memory input = input_of(call);
  const Memory output = output_of(call);
  const bool overlaps = !input.empty() && !output.empty() &&
                        std::less{}(input.data(), output.data() + output.size()) &&
                        std::less{}(output.data(), input.data() + input.size());
  if (in_place || !overlaps) return input.data();
  void* copy = gpu.scratch(input.size());
  gpu.copy(input.data(), copy, input.size());
  return static_cast<std::byte*>(copy);
}

void Carrier::allreduce(const Call& call) const {
  if (call.as_fp16 || call.outputs.size() > 1) return allreduce_packed(call);
  const auto& [data, count] = call.outputs[0];
  enqueue_one({Kind::allreduce, data, data, count, call.type, nccl_op(call)});
  divide_output(call);
}

void Carrier::allreduce_packed(const Call& call) const {
  const Type wire_type = call.as_fp16 ? Type::float16 : call.type;
  const size_t count = call.output_count();
  auto* const packed = static_cast<std::byte*>(gpu.scratch(count * size_of(wire_type)));
  std::vector<Segment> inward;
  std::vector<Segment> outward;
  std::byte* next = packed;
  for (const rt_piece& piece : call.outputs) {
    inward.push_back({piece.data, next, piece.count});
    outward.push_back({next, piece.data, piece.count});
    next += piece.count * size_of(wire_type);
  }
  const int divisor = call.op == Op::mean ? size : 1;
  // A sum in fp16 would overflow where the mean does not, so there the division comes first.
  gpu.launch(call.as_fp16 ? Kernel::narrow : Kernel::scale, inward, call.type, call.as_fp16 ? divisor : 1);
  enqueue_one({Kind::allreduce, packed, packed, count, wire_type, nccl_op(call)});
  gpu.launch(call.as_fp16 ? Kernel::widen : Kernel::scale, outward, call.type, call.as_fp16 ? 1 : divisor);
}

void Carrier::reduce(const Call& call) const {
  const auto& [data, count] = call.outputs[0];
  const bool is_root = call.peer == rank;
  enqueue_one({Kind::reduce, data, is_root ? data : nullptr, count, call.type, nccl_op(call), call.peer});
  if (is_root) divide_output(call);
}

/// NCCL's takes equal blocks only. Otherwise each rank broadcasts its own.
void Carrier::allgather(const Call& call) const {
  const std::vector<Memory> blocks = cut(output_of(call), call.counts, size_of(call.type));
  const std::byte* mine = safe_input(call, call.input.data == blocks[rank].data());
  if (is_even(call.counts)) return enqueue_one({Kind::allgather, mine, blocks[0].data(), blocks[0].size()});
  std::vector<Transfer> transfers;
  for (int root = 0; root < size; ++root) {
    const Memory block = blocks[root];
    if (block.empty()) continue;
    transfers.push_back({Kind::broadcast, root == rank ? mine : block.data(), block.data(), block.size(),
                         Type::bytes, Op::sum, root});
  }
  nccl.enqueue(transfers);
}

/// NCCL's takes equal blocks only. Otherwise each block is reduced to its rank.
void Carrier::reduce_scatter(const Call& call) const {
  void* mine = call.outputs[0].data;
  const std::byte* next =
      safe_input(call, mine == cut(input_of(call), call.counts, size_of(call.type))[rank].data());
  if (is_even(call.counts)) {
    enqueue_one({Kind::reduce_scatter, next, mine, call.counts[0], call.type, nccl_op(call)});
  } else {
    std::vector<Transfer> transfers;
    for (int root = 0; root < size; next += call.counts[root++] * size_of(call.type)) {
      if (call.counts[root] == 0) continue;
      transfers.push_back({Kind::reduce, next, root == rank ? mine : nullptr, call.counts[root], call.type,
                           nccl_op(call), root});
    }
    nccl.enqueue(transfers);
  }
  divide_output(call);
}

void Carrier::all_to_all(const Call& call) const {
  const std::byte* sent = safe_input(call, false);
  std::byte* received = output_of(call).data();
  const size_t block = output_of(call).size() / size;
  std::vector<Transfer> transfers;
  for (int peer = 0; peer < size; ++peer) {
    transfers.push_back({Kind::send, sent + peer * block, nullptr, block, Type::bytes, Op::sum, peer});
    transfers.push_back({Kind::receive, nullptr, received + peer * block, block, Type::bytes, Op::sum, peer});
  }
  nccl.enqueue(transfers);
}

}  // namespace rt::collective::device
