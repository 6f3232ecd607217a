#include "base/text.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/failure.hpp"

namespace rt {

std::string counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text.append(i > 0 ? separator : "").append(parts[i]);
  return text;
}

std::string join_with_and(const std::vector<std::string>& parts) {
  if (parts.size() < 2) return join(parts, "");
  return join({parts.begin(), parts.end() - 1}, ", ") + " and " + parts.back();
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  if (text.empty()) return parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.emplace_back(text.substr(0, end));
  }
  parts.emplace_back(text);
  return parts;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const size_t first = text.find_first_not_of(blank);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::string format_bytes(uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{} {}", std::round(size * 10) / 10, units[unit]);
}

std::string format_duration(Duration duration) {
  if (duration < 1s) return fmt::format("{:.3g} ms", std::min(999.0, seconds(duration) * 1e3));
  if (duration < 1min) return fmt::format("{} s", std::round(seconds(duration) * 10) / 10);
  if (duration < 1h) return fmt::format("{} min {} s", duration / 1min, duration % 1min / 1s);
  return fmt::format("{} h {} min", duration / 1h, duration % 1h / 1min);
}

uint64_t parse_bytes(std::string_view text) {
  const auto refuse = [&] {
    return Failure(
        fmt::format("`{}` is not a size; write bytes, or a number with a unit such as 512MiB", text));
  };
  double size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size);
  if (error != std::errc()) throw refuse();
  std::string unit(trim({end, text.end()}));
  for (char& letter : unit) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (!unit.empty() && unit != "b") {
    const size_t power = std::string_view("kmgt").find(unit[0]);
    const std::string rest = unit.substr(1);
    const bool binary = rest.empty() || rest == "i" || rest == "ib";
    if (power == std::string_view::npos || (!binary && rest != "b")) throw refuse();
    size *= std::pow(binary ? 1024 : 1000, power + 1);
  }
  if (std::isnan(size) || size < 0 || size > 1e15) throw refuse();
  return static_cast<uint64_t>(size);
}

std::string to_string(ObjectId id) {
  return fmt::format("{}.{}.{}.{}", number(id.owner.node), id.owner.incarnation,
                     id.serial / serials_per_block, id.serial % serials_per_block);
}

std::string demangle(const std::string& symbol) {
  char* plain = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  std::string name = plain != nullptr ? plain : symbol;
  std::free(plain);
  return name;
}

}  // namespace rt
