#include "numbers.hpp"

#include <bit>
#include <cmath>

// One copy of each loop for CPUs with AVX2 and F16C, chosen when the library loads.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define RT_WIDE __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define RT_WIDE
#endif

namespace rt::collective {
namespace {

/// Gives the type in which arithmetic is done.
template <class T>
auto load(T value) {
  if constexpr (std::is_same_v<T, Float16>) {
    return static_cast<float>(std::bit_cast<_Float16>(value));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return std::bit_cast<float>(uint32_t{value.bits} << 16);
  } else {
    return value;
  }
}

template <class T, class Number>
T store(Number value) {
  if constexpr (std::is_same_v<T, Float16>) {
    return std::bit_cast<Float16>(static_cast<_Float16>(static_cast<float>(value)));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
    constexpr uint16_t quiet_nan = 0x7fc0;
    // To the nearest, and a tie to the even one.
    return {std::isnan(value) ? quiet_nan : static_cast<uint16_t>((bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
  } else {
    return static_cast<T>(value);
  }
}

template <class Visit>
void visit_floating(Type type, Visit visit) {
  switch (type) {
    case Type::float16: return visit(Float16{});
    case Type::bfloat16: return visit(BFloat16{});
    case Type::float32: return visit(float{});
    default: return visit(double{});
  }
}

template <class Visit>
void visit_number(Type type, Visit visit) {
  switch (type) {
    case Type::int8: return visit(int8_t{});
    case Type::uint8: return visit(uint8_t{});
    case Type::int16: return visit(int16_t{});
    case Type::uint16: return visit(uint16_t{});
    case Type::int32: return visit(int32_t{});
    case Type::uint32: return visit(uint32_t{});
    case Type::int64: return visit(int64_t{});
    case Type::uint64: return visit(uint64_t{});
    default: return visit_floating(type, visit);
  }
}

template <class Number>
auto add(Number a, Number b) {
  if constexpr (std::is_integral_v<Number>) {
    using Bits = std::make_unsigned_t<Number>;
    return static_cast<Bits>(a) + static_cast<Bits>(b);
  } else {
    return a + b;
  }
}

template <class Number>
bool is_nan(Number value) {
  return std::is_floating_point_v<Number> && std::isnan(value);
}

template <class T, class Join>
void zip(std::byte* out, const std::byte* a, const std::byte* b, size_t bytes, Join join) {
  const auto* left = reinterpret_cast<const T*>(a);
  const auto* right = reinterpret_cast<const T*>(b);
  auto* result = reinterpret_cast<T*>(out);
  // An element depends only on those at its own index.
#pragma GCC ivdep
  for (size_t i = 0; i < bytes / sizeof(T); ++i) result[i] = store<T>(join(load(left[i]), load(right[i])));
}

RT_WIDE void combine_all(Reduction how, std::byte* out, const std::byte* a, const std::byte* b,
                         size_t bytes) {
  visit_number(how.type, [&]<class T>(T) {
    if (how.op == Op::min) {
      zip<T>(out, a, b, bytes, [](auto x, auto y) { return y < x || is_nan(y) ? y : x; });
    } else if (how.op == Op::max) {
      zip<T>(out, a, b, bytes, [](auto x, auto y) { return y > x || is_nan(y) ? y : x; });
    } else {
      zip<T>(out, a, b, bytes, [](auto x, auto y) { return add(x, y); });
    }
  });
}

RT_WIDE void divide_all(Memory numbers, Type type, int divisor) {
  visit_number(type, [&]<class T>(T) {
    for (T& each : std::span(reinterpret_cast<T*>(numbers.data()), numbers.size() / sizeof(T)))
      each = store<T>(load(each) / divisor);
  });
}

RT_WIDE void convert_all(std::byte* out, Type to, ConstMemory numbers, Type from, double factor) {
  visit_floating(to, [&]<class To>(To) {
    visit_floating(from, [&]<class From>(From) {
      const auto* source = reinterpret_cast<const From*>(numbers.data());
      const auto scale = static_cast<decltype(load(From{}))>(factor);
      auto* target = reinterpret_cast<To*>(out);
      for (size_t i = 0; i < numbers.size() / sizeof(From); ++i)
        target[i] = store<To>(load(source[i]) * scale);
    });
  });
}

}  // namespace

void Reduction::combine(std::byte* out, const std::byte* a, const std::byte* b, size_t bytes) const {
  combine_all(*this, out, a, b, bytes);
}

void divide(Memory numbers, Type type, int divisor) { divide_all(numbers, type, divisor); }

void convert(std::byte* out, Type to, ConstMemory numbers, Type from, double factor) {
  convert_all(out, to, numbers, from, factor);
}

}  // namespace rt::collective
