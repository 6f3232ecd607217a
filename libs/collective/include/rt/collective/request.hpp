/// One call, on its way to the node's collective library.
#pragma once

#include <rt/collective/abi.h>

#include <rt/collective/types.hpp>
#include <span>
#include <vector>

namespace rt::collective::detail {

inline const rt_collective& library() {
  static const rt_collective* const table = [] {
    const void* loaded = nullptr;
    rt::detail::check(rt_load_part("collective", &loaded));
    return static_cast<const rt_collective*>(loaded);
  }();
  return *table;
}

[[noreturn]] inline void raise(rt_status status, const char* message) {
  if (status == RT_COLLECTIVE_FAILED) throw CollectiveError(message);
  if (status == RT_OUT_OF_MEMORY) throw OutOfMemory(message);
  throw InvalidArgument(message);
}

inline void check(rt_status status) {
  if (status != RT_OK) raise(status, library().last_error());
}

struct Request {
  Kind kind = Kind::barrier;
  ConstBuffer input{};
  std::span<const Buffer> outputs{};
  Op op = Op::sum;
  int peer = 0;
  std::span<const size_t> counts{};
  bool fp16 = false;

  /// Calls `send(const rt_collective_call*)`.
  template <class Send>
  void hand_over(const Send& send) const {
    const ConstBuffer first = kind == Kind::send || outputs.empty() ? input : ConstBuffer(outputs.front());
    const bool has_both = kind == Kind::allgather || kind == Kind::reduce_scatter || kind == Kind::all_to_all;
    std::vector<rt_piece> pieces;
    pieces.reserve(outputs.size());
    for (const Buffer& output : outputs) {
      if (output.type != (has_both ? input.type : first.type))
        throw InvalidArgument("the buffers of one collective call must have elements of one type");
      pieces.push_back({output.data, output.count});
    }
    std::vector<size_t> blocks(counts.begin(), counts.end());
    for (size_t& block : blocks) block *= first.unit;
    const rt_collective_call call{sizeof call,
                                  static_cast<int32_t>(kind),
                                  static_cast<int32_t>(first.type),
                                  static_cast<int32_t>(op),
                                  peer,
                                  fp16 ? 1 : 0,
                                  {const_cast<void*>(input.data), input.count},
                                  pieces.data(),
                                  pieces.size(),
                                  blocks.data(),
                                  blocks.size(),
                                  input.stream != nullptr ? input.stream : first.stream};
    check(send(&call));
  }
};

inline void run(const Request& request) { request.hand_over(library().run); }

}  // namespace rt::collective::detail
