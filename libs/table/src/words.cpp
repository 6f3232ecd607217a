#include <table/words.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace rt::table::internal {

std::string cat(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (std::string_view part : parts) text += part;
  return text;
}

std::string shortened(std::string_view text) {
  constexpr std::size_t max_shown_bytes = 48;
  std::size_t shown = std::min(text.size(), max_shown_bytes);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) --shown;
  std::string result;
  for (char c : text.substr(0, shown)) {
    const auto byte = static_cast<unsigned char>(c);
    const bool ends_wide_control = result.ends_with('\xC2') && byte < 0xA0;
    if (ends_wide_control) result.pop_back();
    result += byte < ' ' || byte == 0x7F || ends_wide_control ? ' ' : c;
  }
  return shown < text.size() ? result + "..." : result;
}

std::string in_quotes(std::string_view text) { return cat({"\"", shortened(text), "\""}); }

std::string listed(std::span<const std::string> items) {
  constexpr std::size_t max_shown = 8;
  std::string text;
  for (const std::string& item : items.first(std::min(items.size(), max_shown))) {
    text += cat({text.empty() ? "" : ", ", in_quotes(item)});
  }
  if (items.size() > max_shown) text += cat({" and ", std::to_string(items.size() - max_shown), " more"});
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return cat({std::to_string(count), " ", noun, count == 1 ? "" : "s"});
}

std::string place(std::string_view source, std::size_t line) {
  return cat({source, ", line ", std::to_string(line)});
}

std::string number_text(double value) {
  if (value == 0) return "0";
  std::array<char, 32> buffer{};
  char* const end = buffer.data() + buffer.size();
  const bool whole = std::abs(value) < 1e18 && value == std::trunc(value);
  const auto result = whole ? std::to_chars(buffer.data(), end, value, std::chars_format::fixed)
                            : std::to_chars(buffer.data(), end, value);
  return {buffer.data(), result.ptr};
}

}  // namespace rt::table::internal
