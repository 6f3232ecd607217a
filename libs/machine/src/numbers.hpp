#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.hpp"

namespace rt::machine {

/// The number that `text` starts with, after any blanks. The kernel writes "max" or -1 for no limit.
inline std::optional<int64_t> leading_count(std::string_view text) {
  text = trim(text);
  int64_t count = 0;
  const bool read = std::from_chars(text.begin(), text.end(), count).ec == std::errc();
  return read && count >= 0 ? std::optional(count) : std::nullopt;
}

}  // namespace rt::machine
