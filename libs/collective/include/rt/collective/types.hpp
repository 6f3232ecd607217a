/// What a collective call works on. The enums' numbers are part of the job interface.
#pragma once

#include <cstdint>
#include <ranges>
#include <rt/api/errors.hpp>
#include <type_traits>

namespace rt {

/// A member died, never came, or made another call than the rest.
struct CollectiveError : Error {
  using Error::Error;
};

namespace collective {

enum class Kind : int32_t {
  allreduce,
  broadcast,
  reduce,
  allgather,
  reduce_scatter,
  all_to_all,
  send,
  receive,
  barrier,
};

enum class Op : int32_t {
  sum,
  /// Of integers, the sum divided by the number of members, rounded toward zero.
  mean,
  min,
  max,
  /// Adds gradients as far as they are orthogonal, and averages them as far as they are parallel. Only for an
  /// allreduce of floating-point numbers.
  adasum,
};

enum class Type : int32_t {
  /// Anything that is no number. It can be moved, but not reduced.
  bytes,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
};

struct Float16 {
  uint16_t bits;
};
struct BFloat16 {
  uint16_t bits;
};

template <class T>
constexpr Type type_of() {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                "rt: a collective call takes numbers, or plain structs of them");
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= sizeof(int64_t)) {
    constexpr int width = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    return static_cast<Type>(static_cast<int>(Type::int8) + 2 * width + (std::is_unsigned_v<T> ? 1 : 0));
  }
  return std::is_same_v<T, float>      ? Type::float32
         : std::is_same_v<T, double>   ? Type::float64
         : std::is_same_v<T, Float16>  ? Type::float16
         : std::is_same_v<T, BFloat16> ? Type::bfloat16
                                       : Type::bytes;
}

/// Elements that lie side by side, in host or device memory: a vector, an array, a span, or a pointer and a
/// count. It owns nothing. `Void` is `void` where the call writes, and `const void` where it only reads.
template <class Void>
struct BasicBuffer {
  BasicBuffer() = default;
  /// For `Type::bytes`, `count` is in bytes.
  BasicBuffer(Void* data, size_t count, Type type) : data(data), count(count), type(type) {}
  template <class T>
    requires std::is_convertible_v<T*, Void*>
  BasicBuffer(T* items, size_t size) : data(items), type(type_of<std::remove_cv_t<T>>()) {
    count = type == Type::bytes ? size * sizeof(T) : size;
    unit = type == Type::bytes ? sizeof(T) : 1;
  }
  template <std::ranges::contiguous_range Items>
    requires std::is_convertible_v<std::remove_reference_t<std::ranges::range_reference_t<Items>>*, Void*> &&
             (std::is_const_v<Void> || std::ranges::borrowed_range<Items>) &&
             (!std::is_same_v<std::ranges::range_value_t<Items>, BasicBuffer>)
  BasicBuffer(Items&& items)  // NOLINT(bugprone-forwarding-reference-overload)
      : BasicBuffer(std::ranges::data(items), std::ranges::size(items)) {}
  template <class Other>
    requires(std::is_const_v<Void> && std::is_same_v<Other, void>)
  BasicBuffer(const BasicBuffer<Other>& other)
      : data(other.data), count(other.count), type(other.type), unit(other.unit), stream(other.stream) {}

  /// For device memory: the call first waits for the work that is queued on this `cudaStream_t`, and not for
  /// that of the default stream.
  BasicBuffer on(void* cuda_stream) const {
    BasicBuffer copy = *this;
    copy.stream = cuda_stream;
    return copy;
  }

  Void* data = nullptr;
  size_t count = 0;
  Type type = Type::bytes;
  /// How much one of the user's elements adds to `count`.
  size_t unit = 1;
  void* stream = nullptr;
};

using Buffer = BasicBuffer<void>;
using ConstBuffer = BasicBuffer<const void>;

/// How several buffers are reduced as one.
struct Fusion {
  Op op = Op::mean;
  /// Sends 32-bit floats as 16-bit ones.
  bool fp16 = false;
};

}  // namespace collective
}  // namespace rt
