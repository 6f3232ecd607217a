#include "service/terminal_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdint>

#include "base/text.hpp"

namespace rt::service {
namespace {

/// Terminals obey the controls from U+0080, and the marks of direction reorder the text around them.
bool is_harmless(uint32_t code) {
  return code >= 0xa0 && (code < 0x2028 || code > 0x202e) && (code < 0x2066 || code > 0x2069);
}

/// The bytes of the first character, or 0 if it must be escaped.
size_t printable_prefix(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead != 0x7f ? 1 : 0;
  const size_t size = std::countl_one(lead);
  if (size < 2 || size > 4 || size > text.size()) return 0;
  uint32_t code = lead & (0x7f >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  return is_harmless(code) ? size : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const size_t size = printable_prefix(text);
    if (size > 0) {
      safe += text.substr(0, size);
    } else {
      safe += text[0] == '\n' ? "\\n" : fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    }
    text.remove_prefix(std::max<size_t>(1, size));
  }
  return safe;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("/._-+=:,@").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string quote_last_lines(std::string_view text) {
  constexpr size_t max_quoted_lines = 5;
  constexpr size_t max_quoted_line_bytes = 400;
  std::vector<std::string> lines = split(text, '\n');
  std::erase_if(lines, [](const std::string& line) { return trim(line).empty(); });
  std::string quoted;
  for (size_t i = lines.size() - std::min(lines.size(), max_quoted_lines); i < lines.size(); ++i)
    quoted += "\n  | " + printable(trim(lines[i]).substr(0, max_quoted_line_bytes));
  return quoted;
}

}  // namespace rt::service
