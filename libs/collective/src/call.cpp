#include "call.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>
#include <span>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "blocks.hpp"

namespace rt::collective {
namespace {

constexpr std::array kind_names{"allreduce",  "broadcast", "reduce",  "allgather", "reduce_scatter",
                                "all_to_all", "send",      "receive", "barrier"};
constexpr std::array op_names{"sum", "mean", "min", "max", "adasum"};
constexpr std::array<std::pair<const char*, size_t>, 13> types{{{"bytes", 1},
                                                                {"int8", 1},
                                                                {"uint8", 1},
                                                                {"int16", 2},
                                                                {"uint16", 2},
                                                                {"int32", 4},
                                                                {"uint32", 4},
                                                                {"int64", 8},
                                                                {"uint64", 8},
                                                                {"float16", 2},
                                                                {"bfloat16", 2},
                                                                {"float32", 4},
                                                                {"float64", 8}}};

bool reduces(Kind kind) {
  return kind == Kind::allreduce || kind == Kind::reduce || kind == Kind::reduce_scatter;
}
bool has_root(Kind kind) { return kind == Kind::broadcast || kind == Kind::reduce; }

template <class... Values>
void require(bool holds, const Call& call, fmt::format_string<Values...> complaint, Values&&... values) {
  if (holds) [[likely]]
    return;
  throw Failure(fmt::format("{}: {}", kind_names[size_t(call.kind)],
                            fmt::format(complaint, std::forward<Values>(values)...)));
}

void check_reduction(const Call& call) {
  require(call.type != Type::bytes, call, "its elements must be numbers, and not bools or structs");
  require(call.op != Op::adasum || (call.kind == Kind::allreduce && is_floating(call.type)), call,
          "Adasum is only for an allreduce of floating-point numbers");
  require(!call.as_fp16 || call.type == Type::float32, call,
          "only float32 can be sent as fp16, and this is {}", name_of(call.type));
}

/// `whole` has a block for each rank, and `part` is this rank's.
void check_blocks(const Call& call, const rt_piece& whole, const rt_piece& part, int rank, int size) {
  require(std::ssize(call.counts) == size, call, "it has {} counts for {}", call.counts.size(),
          counted(size, "member"));
  const size_t all = std::accumulate(call.counts.begin(), call.counts.end(), size_t{0});
  require(whole.count == all, call, "`all` has {} elements, and the blocks of {} make {}", whole.count,
          counted(size, "member"), all);
  require(part.count == call.counts[rank], call, "`mine` has {} elements, and the block of rank {} has {}",
          part.count, rank, call.counts[rank]);
}

void check_shape(Call& call, int rank, int size) {
  if (call.kind == Kind::allgather) {
    if (call.counts.empty()) call.counts.assign(size, call.input.count);
    check_blocks(call, call.outputs[0], call.input, rank, size);
  } else if (call.kind == Kind::reduce_scatter) {
    if (call.counts.empty()) call.counts = even_counts(call.input.count, size);
    check_blocks(call, call.input, call.outputs[0], rank, size);
  } else if (call.kind == Kind::all_to_all) {
    require(call.input.count == call.outputs[0].count && call.input.count % size == 0, call,
            "its buffers have {} and {} elements, and must have the same multiple of {}", call.input.count,
            call.outputs[0].count, size);
  }
}

}  // namespace

size_t Call::output_count() const {
  size_t count = 0;
  for (const rt_piece& piece : outputs) count += piece.count;
  return count;
}

size_t size_of(Type type) { return types[size_t(type)].second; }
bool is_floating(Type type) { return type >= Type::float16; }
std::string name_of(Type type) { return types[size_t(type)].first; }

Call checked_call(const rt_collective_call& plain, int rank, int size) {
  if (size_t(plain.kind) >= kind_names.size() || size_t(plain.op) >= op_names.size() ||
      size_t(plain.type) >= types.size()) {
    throw Failure("this release of rt has no such collective call, type or reduction");
  }
  Call call{.kind = Kind{plain.kind},
            .type = Type{plain.type},
            .op = Op{plain.op},
            .peer = plain.peer,
            .as_fp16 = plain.as_fp16 != 0,
            .input = plain.input,
            .outputs = {plain.outputs, plain.outputs + plain.output_count},
            .counts = {plain.counts, plain.counts + plain.count_count},
            .stream = plain.stream};
  const size_t buffers = call.kind == Kind::send || call.kind == Kind::barrier ? 0 : 1;
  require(call.kind == Kind::allreduce || call.outputs.size() == buffers, call, "it has {} buffers to write",
          call.outputs.size());
  bool has_null = call.input.data == nullptr && call.input.count > 0;
  for (const rt_piece& piece : call.outputs) has_null |= piece.data == nullptr && piece.count > 0;
  require(!has_null, call, "a buffer is a null pointer");
  require(call.peer >= 0 && call.peer < size, call, "a group of {} has no rank {}", size, call.peer);
  // No buffers at all have no type.
  if (call.kind == Kind::allreduce && call.outputs.empty()) call.type = Type::float32;
  if (reduces(call.kind)) check_reduction(call);
  check_shape(call, rank, size);
  return call;
}

std::string describe(const Call& call) {
  std::string text = kind_names[size_t(call.kind)];
  if (call.kind == Kind::barrier) return text;
  if (reduces(call.kind))
    text += fmt::format(" ({}{})", op_names[size_t(call.op)], call.as_fp16 ? ", as fp16" : "");
  const bool counts_input = call.kind == Kind::send || call.kind == Kind::reduce_scatter;
  text += fmt::format(" of {} {}", counts_input ? call.input.count : call.output_count(), name_of(call.type));
  std::vector<size_t> blocks = call.counts;
  for (const rt_piece& piece : call.outputs) {
    if (call.outputs.size() > 1) blocks.push_back(piece.count);
  }
  constexpr size_t most_shown = 8;
  if (!blocks.empty()) {
    text += fmt::format(" (in blocks of {}{})",
                        fmt::join(std::span(blocks).first(std::min(blocks.size(), most_shown)), ", "),
                        blocks.size() > most_shown ? ", ..." : "");
  }
  if (!has_root(call.kind) && !call.is_between_two()) return text;
  const bool is_inward = call.kind == Kind::broadcast || call.kind == Kind::receive;
  return fmt::format("{} {} rank {}", text, is_inward ? "from" : "to", call.peer);
}

uint64_t fingerprint(const Call& call) {
  uint64_t state = 0;
  for (const int64_t each : {int(call.kind), int(call.type), int(call.op), call.peer, int(call.as_fp16)})
    state = mix(state, each);
  for (const size_t count : call.counts) state = mix(state, count);
  if (!call.counts.empty()) return state;
  for (const rt_piece& piece : call.outputs) state = mix(state, piece.count);
  return mix(state, call.input.count);
}

}  // namespace rt::collective
