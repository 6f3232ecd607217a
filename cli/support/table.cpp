#include "support/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "service/terminal_text.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

using Line = std::vector<std::string>;

constexpr std::string_view size_suffix = "_bytes";
constexpr size_t gap = 2;
/// One long cell does not push every other line's columns off the screen.
constexpr size_t max_column_width = 60;

/// At most six decimals, and never an exponent.
std::string decimal(double number) {
  std::string text = fmt::format("{:.6f}", number);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string plain(const Json& value) {
  Line parts;
  if (value.is<Json::Array>()) {
    for (const Json& item : value.items()) parts.push_back(plain(item));
  } else if (value.is<Json::Object>()) {
    for (const auto& [key, item] : value.members()) parts.push_back(key + "=" + plain(item));
  } else if (value.is<double>()) {
    return decimal(value.number());
  } else if (!value.is_null()) {
    return value.is<std::string>() ? value.text() : value.dump();
  }
  return join(parts, ",");
}

std::string cell(const std::string& key, const Json& value) {
  if (key.ends_with(size_suffix) && value.is<int64_t>()) return format_bytes(value.integer());
  const std::string text = service::printable(plain(value));
  return text.empty() ? "-" : text;
}

std::string heading(const std::string& key) {
  std::string text =
      service::printable(key.ends_with(size_suffix) ? key.substr(0, key.size() - size_suffix.size()) : key);
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

/// Counts the characters of UTF-8.
size_t width(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string align(const std::vector<Line>& lines) {
  std::vector<size_t> widths(lines.empty() ? 0 : lines[0].size());
  for (const Line& line : lines) {
    for (size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], std::min(width(line[i]), max_column_width));
  }
  std::string text;
  for (const Line& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      text += line[i];
      if (i + 1 < line.size()) text.append(widths[i] - std::min(widths[i], width(line[i])) + gap, ' ');
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string format_table(const Json& rows) {
  Line keys;
  for (const Json& row : rows.items()) {
    for (const auto& member : row.members()) {
      if (std::ranges::count(keys, member.first) == 0) keys.push_back(member.first);
    }
  }
  std::vector<Line> lines(1);
  for (const std::string& key : keys) lines[0].push_back(heading(key));
  for (const Json& row : rows.items()) {
    Line& line = lines.emplace_back();
    for (const std::string& key : keys) line.push_back(cell(key, row[key]));
  }
  return align(lines);
}

std::string format_fields(const Json& object) {
  std::vector<Line> lines;
  for (const auto& [key, value] : object.members())
    lines.push_back({service::printable(key), cell(key, value)});
  return align(lines);
}

void print_table(const Json& rows, const std::string& things) {
  rows.items().empty() ? print_to_stderr("There are no " + things + ".\n") : print(format_table(rows));
}

void print_json(const Json& value) { print(value.dump(2) + "\n"); }

}  // namespace rt::cli
