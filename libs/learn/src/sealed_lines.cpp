#include "sealed_lines.hpp"

#include "messages.hpp"

#include <algorithm>
#include <charconv>

namespace rt::learn::internal {
namespace {

std::string seal_of(std::string_view body) { return cat({"checksum ", Checksum().add(body).text(), "\n"}); }

std::string unescaped(std::string_view text) {
  std::string value;
  bool after_backslash = false;
  for (char c : text) {
    if (after_backslash || c != '\\') value += after_backslash && c == 'n' ? '\n' : c;
    after_backslash = !after_backslash && c == '\\';
  }
  return value;
}

}  // namespace

Checksum& Checksum::add(std::string_view bytes) {
  for (char c : bytes) state_ = (state_ ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return *this;
}

std::string Checksum::text() const {
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[state_ >> shift & 15];
  return digits;
}

std::string seal_lines(std::string_view format, std::uint64_t version, const std::vector<Line>& lines) {
  std::string text = cat({format, " ", std::to_string(version), "\n"});
  for (const Line& line : lines) {
    text.append(line.key).append(" ");
    for (char c : line.value) text += c == '\n' ? "\\n" : c == '\\' ? "\\\\" : std::string_view(&c, 1);
    text += '\n';
  }
  return text + seal_of(text);
}

std::optional<std::vector<Line>> unseal_lines(std::string_view text, std::string_view format,
                                              std::uint64_t version, std::string_view source) {
  if (!text.starts_with(cat({format, " "}))) return {};
  std::uint64_t stored = 0;
  std::from_chars(text.data() + format.size() + 1, text.data() + text.size(), stored);
  if (stored > version) {
    throw Error(cat({source, " is in format ", std::to_string(stored), ", and this rt knows formats up to ",
                     std::to_string(version), "; use a newer rt"}));
  }
  std::string_view body = text.substr(0, text.size() - std::min(text.size(), seal_of("").size()));
  if (!body.ends_with('\n') || text.substr(body.size()) != seal_of(body)) return {};
  std::vector<Line> lines;
  for (body.remove_prefix(body.find('\n') + 1); !body.empty(); body.remove_prefix(body.find('\n') + 1)) {
    const std::string_view line = body.substr(0, body.find('\n'));
    const std::size_t space = line.find(' ');
    if (space == std::string_view::npos) return {};
    lines.push_back({std::string(line.substr(0, space)), unescaped(line.substr(space + 1))});
  }
  return lines;
}

}  // namespace rt::learn::internal
