// NCCL's reductions.
#include <algorithm>
#include <array>
#include <cstring>

#include "comm.hpp"

namespace stand_in {
namespace {

/// Sums are formed in `Wide`, where those of integers wrap around.
template <class Number, class Wide>
void reduce_as(std::byte* total, const char* other, size_t count, ncclRedOp_t op) {
  for (size_t at = 0; at < count * sizeof(Number); at += sizeof(Number)) {
    Number a;
    Number b;
    std::memcpy(static_cast<void*>(&a), total + at, sizeof a);
    std::memcpy(static_cast<void*>(&b), other + at, sizeof b);
    const Number result = op == ncclMin   ? std::min(a, b)
                          : op == ncclMax ? std::max(a, b)
                                          : static_cast<Number>(static_cast<Wide>(a) + static_cast<Wide>(b));
    std::memcpy(total + at, &result, sizeof result);
  }
}

}  // namespace

void reduce_into(std::byte* total, const char* other, size_t count, ncclDataType_t type, ncclRedOp_t op) {
  require(op == ncclSum || op == ncclMin || op == ncclMax, "a reduction is a sum, a minimum or a maximum");
  constexpr std::array by_type{reduce_as<int8_t, uint64_t>,  reduce_as<uint8_t, uint64_t>,
                               reduce_as<int32_t, uint64_t>, reduce_as<uint32_t, uint64_t>,
                               reduce_as<int64_t, uint64_t>, reduce_as<uint64_t, uint64_t>,
                               reduce_as<__half, float>,     reduce_as<float, float>,
                               reduce_as<double, double>,    reduce_as<__nv_bfloat16, float>};
  by_type.at(type)(total, other, count, op);
}

size_t width_of(ncclDataType_t type) { return std::array<size_t, 10>{1, 1, 4, 4, 8, 8, 2, 4, 8, 2}.at(type); }

}  // namespace stand_in
