#include "launch/orders.hpp"

#include <fmt/core.h>

#include <charconv>

#include "base/failure.hpp"
#include "wire/token.hpp"
#include "wire/version.hpp"

namespace rt::launch {

std::string release() { return fmt::format("{}-p{}", RT_VERSION, wire::protocol_version); }

std::string to_line(std::string_view bytes) {
  return std::string(mark) + wire::to_hex(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()) +
         "\n";
}

std::string from_line(std::string_view after_mark) {
  std::string bytes;
  for (size_t i = 0; i + 1 < after_mark.size(); i += 2) {
    uint8_t byte = 0;
    const char* pair = after_mark.data() + i;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2)
      throw Failure("a message to or from rt-agent is garbled");
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace rt::launch
