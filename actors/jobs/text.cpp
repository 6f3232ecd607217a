#include "text.hpp"

#include <algorithm>
#include <cmath>

#include "common/words.hpp"

namespace rt::jobs {
namespace {

/// The bytes that follow a character's first take no room.
size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

double rounded(double seconds) { return std::round(seconds * 1000) / 1000; }

std::string one_line(const Json& json) {
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  if (json.is<Json::Array>()) {
    for (const Json& item : json.items()) add(one_line(item));
    return "[" + text + "]";
  }
  if (json.is<Json::Object>()) {
    for (const auto& [name, value] : json.members()) add(Json(name).dump() + ": " + one_line(value));
    return "{" + text + "}";
  }
  return json.is<double>() ? number_or(json.number(), "%.15g", "null") : json.dump();
}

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
  return number && std::isfinite(*number) ? common::printed(format, *number) : absent;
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
