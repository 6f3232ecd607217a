// LightGBM's two callbacks. Their sizes are in bytes, and what they throw becomes the library's last error.
#include "learners/ranks/lightgbm_network.hpp"

#include "learners/lightgbm/lightgbm_library.hpp"

#include <algorithm>

namespace rt::learn::learners {
namespace {

using Size = std::int32_t;
using Reducer = void (*)(const char* from, char* into, int item_bytes, Size bytes);

/// The callbacks get no context.
struct Network {
  Exchange exchange;
  int rank = 0;
  std::vector<char> sent{};
  std::vector<char> received{};
};
thread_local Network network;

void gather_blocks(char* input, Size input_size, const Size* starts, const Size* sizes, int ranks,
                   char* output, Size) {
  // The input may overlap the output.
  network.sent.assign(input, input + input_size);
  const std::vector<std::size_t> counts(sizes, sizes + ranks);
  network.exchange.allgather(std::as_bytes(std::span(network.sent)),
                             std::as_writable_bytes(std::span(output, starts[ranks - 1] + sizes[ranks - 1])),
                             counts);
}

void reduce_blocks(char* input, Size, int item_bytes, const Size* starts, const Size* sizes, int ranks,
                   char* output, Size, const Reducer& reducer) {
  // Padded to one size, which keeps each aligned for the reducer.
  const std::size_t block = (*std::max_element(sizes, sizes + ranks) + std::size_t{15}) / 16 * 16;
  network.sent.resize(block * ranks);
  network.received.resize(block * ranks);
  for (int rank = 0; rank < ranks; ++rank)
    std::copy_n(input + starts[rank], sizes[rank], network.sent.data() + rank * block);
  network.exchange.all_to_all(std::as_bytes(std::span(network.sent)),
                              std::as_writable_bytes(std::span(network.received)));
  const Size mine = sizes[network.rank];
  std::copy_n(network.received.data(), mine, output);
  for (int rank = 1; rank < ranks; ++rank)
    reducer(network.received.data() + rank * block, output, item_bytes, mine);
}

}  // namespace

void join_lightgbm_network(const Exchange& exchange, int rank, int ranks) {
  network = {exchange, rank};
  const LightGbmLibrary& library = LightGbmLibrary::get();
  library.check(library.network_start(ranks, rank, reinterpret_cast<void*>(&reduce_blocks),
                                      reinterpret_cast<void*>(&gather_blocks)));
}

}  // namespace rt::learn::learners
