#pragma once

#include <cstddef>
#include <functional>

namespace rt::learn::internal {

/// Calls `work(index)` for each index under `count`, on up to `threads` threads, of which this is one.
/// Rethrows what a call threw, once all have ended.
void in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

/// Calls `work(first, size)` for consecutive pieces of `count` items, none larger than `largest`.
void in_pieces(std::size_t count, std::size_t largest, int threads,
               const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace rt::learn::internal
