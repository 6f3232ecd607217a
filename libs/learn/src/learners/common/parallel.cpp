#include "learners/common/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace rt::learn::internal {

void in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads && static_cast<std::size_t>(thread) < count; ++thread) {
    others.push_back(std::async(std::launch::async, take_turns));
  }
  take_turns();
  for (std::future<void>& other : others) other.get();
}

void in_pieces(std::size_t count, std::size_t largest, int threads,
               const std::function<void(std::size_t, std::size_t)>& work) {
  constexpr std::size_t worth_a_thread = 256;
  const std::size_t share = count / std::max(threads, 1) + 1;
  const std::size_t size = std::min(largest, std::max(share, worth_a_thread));
  in_parallel((count + size - 1) / size, threads,
              [&](std::size_t piece) { work(piece * size, std::min(size, count - piece * size)); });
}

}  // namespace rt::learn::internal
