// Stored text that shows damage: "FORMAT VERSION", then lines of "key value", then a checksum of all above.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rt::learn::internal {

/// A key has no space or line feed in it. A value is any bytes.
struct Line {
  std::string key;
  std::string value;
};

/// FNV-1a, as 16 hexadecimal digits. It finds damage, not forgery.
class Checksum {
 public:
  Checksum& add(std::string_view bytes);
  std::string text() const;

 private:
  std::uint64_t state_ = 0xCBF29CE484222325;
};

std::string seal_lines(std::string_view format, std::uint64_t version, const std::vector<Line>& lines);

/// Nothing if `text` is damaged. Throws an `Error` that names `source` if its version is above `version`.
std::optional<std::vector<Line>> unseal_lines(std::string_view text, std::string_view format,
                                              std::uint64_t version, std::string_view source);

}  // namespace rt::learn::internal
