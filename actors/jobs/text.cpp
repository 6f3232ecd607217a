#include "text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace rt::jobs {
namespace {

/// The bytes that follow a character's first take no room.
size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string json_text(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\') {
      json.append("\\u00").append({"0123456789abcdef"[c >> 4], "0123456789abcdef"[c & 15]});
    } else {
      json += c;
    }
  }
  return json + "\"";
}

std::string exact(std::optional<double> number) { return number_or(number, "%.15g", "null"); }

std::string joined(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

std::vector<std::string> aligned(const Cells& rows) {
  std::vector<size_t> widths(rows.at(0).size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back(row[0]).append(widths[0] - width_of(row[0]), ' ');
    for (size_t i = 1; i < row.size(); ++i) line.append(2 + widths[i] - width_of(row[i]), ' ').append(row[i]);
  }
  return lines;
}

std::string number_or(std::optional<double> number, const char* format, const char* absent) {
  if (!number || !std::isfinite(*number)) return absent;
  std::array<char, 400> text{};
  std::snprintf(text.data(), text.size(), format, *number);
  return text.data();
}

std::string harmless(std::string_view text) {
  std::string safe;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](size_t at) { return static_cast<unsigned char>(text[at]); };
    const bool is_high_control = byte(i) == 0xC2 && i + 1 < text.size() && byte(i + 1) < 0xA0;
    safe += is_high_control || byte(i) < ' ' || byte(i) == 0x7F ? '?' : text[i];
    if (is_high_control) ++i;
  }
  return safe;
}

}  // namespace rt::jobs
