/// Copying large values.

#include <rt/abi.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// memcpy writes past the cache only above a size that it takes from the whole host's, which in a virtual
// machine can be hundreds of MiB. Below that it reads each line of the target before it overwrites it.
void rt_copy_large(void* target, const void* source, size_t size) {
  auto* to = static_cast<std::byte*>(target);
  const auto* from = static_cast<const std::byte*>(source);
#ifdef __SSE2__
  constexpr size_t line = 64;
  if (const size_t lead = -reinterpret_cast<uintptr_t>(to) % line; size > lead) {
    std::memcpy(to, from, lead);
    for (to += lead, from += lead, size -= lead; size >= line; to += line, from += line, size -= line) {
#pragma GCC unroll 4
      for (size_t at = 0; at < line; at += sizeof(__m128i)) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
      }
    }
    _mm_sfence();
  }
#endif
  std::memcpy(to, from, size);
}
