#include "service/pipes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "base/limits.hpp"

namespace rt::service {

Fd without_blocking(Fd end) {
  ::fcntl(end.get(), F_SETFL, O_NONBLOCK);
  return end;
}

void read_waiting(Fd& pipe, size_t most_bytes, std::string& into) {
  std::array<char, 64 * limits::kib> chunk;
  for (size_t taken = 0; pipe && taken < most_bytes;) {
    const ssize_t count = ::read(pipe.get(), chunk.data(), chunk.size());
    if (count == 0) pipe = {};
    if (count <= 0) return;
    into.append(chunk.data(), count);
    taken += count;
  }
}

}  // namespace rt::service
