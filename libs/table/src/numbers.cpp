#include <table/cell_text.hpp>
#include <table/numbers.hpp>

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace rt::table::internal {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::array<std::string_view, 5> signs{"$", "€", "£", "¥", "%"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Takes a sign off either end, or a word off the end. A word needs a space before it: 11th is no number.
std::string_view take_unit(std::string_view& text) {
  for (std::string_view sign : signs) {
    if (!text.starts_with(sign) && !text.ends_with(sign)) continue;
    text =
        trim(text.starts_with(sign) ? text.substr(sign.size()) : text.substr(0, text.size() - sign.size()));
    return sign;
  }
  const std::size_t space = text.rfind(' ');
  if (space == std::string_view::npos || text.find_first_of(digits, space) != std::string_view::npos)
    return {};
  const std::string_view word = text.substr(space + 1);
  text = trim(text.substr(0, space));
  return word;
}

bool take_minus(std::string_view& text) {
  if (text.size() < 2) return false;
  if (text.front() == '(' && text.back() == ')') {
    text = text.substr(1, text.size() - 2);
  } else if (text.front() == '-') {
    text.remove_prefix(1);
  } else if (text.back() == '-') {
    text.remove_suffix(1);
  } else {
    return false;
  }
  return true;
}

/// Removes marks that stand between whole groups of three digits, and leaves any others to fail the parse.
std::string without_thousands(std::string_view text, char decimal) {
  const std::size_t first = text.find_first_not_of(digits);
  if (first == 0 || first > 3 || text[0] == '0') return std::string(text);
  const char mark = text[first];
  if (mark == decimal || (mark != ',' && mark != '.' && mark != ' ' && mark != '\''))
    return std::string(text);
  std::string result(text.substr(0, first));
  std::string_view rest = text.substr(first);
  while (rest.size() >= 4 && rest[0] == mark && std::all_of(rest.begin() + 1, rest.begin() + 4, is_digit)) {
    result += rest.substr(1, 3);
    rest.remove_prefix(4);
  }
  return rest.empty() || rest[0] == decimal ? result.append(rest) : std::string(text);
}

}  // namespace

bool parse_plain_number(std::string_view text, char decimal, double& value) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  if (text.empty()) return false;
  const char* const end = text.data() + text.size();
  const fast_float::parse_options options(fast_float::general, decimal);
  const auto result = fast_float::from_chars_advanced(text.data(), end, value, options);
  return result.ec == std::errc() && result.ptr == end && !std::isnan(value);
}

std::optional<WrittenNumber> parse_written_number(std::string_view text, char decimal) {
  constexpr std::size_t max_written_bytes = 96;
  WrittenNumber number;
  if (parse_plain_number(text, decimal, number.value)) return number;
  if (text.size() > max_written_bytes) return {};
  const std::string ascii = plain_ascii(text);
  std::string_view rest = trim(ascii);
  bool negative = take_minus(rest);
  number.unit = take_unit(rest);
  negative = negative || take_minus(rest);
  if (rest.empty() || (!is_digit(rest[0]) && rest[0] != decimal)) return {};
  if (!parse_plain_number(without_thousands(rest, decimal), decimal, number.value)) return {};
  if (negative) number.value = -number.value;
  return number;
}

bool is_number(std::string_view text) {
  return parse_written_number(text, '.') || parse_written_number(text, ',');
}

void DecimalVotes::add(std::string_view text) {
  if (std::none_of(text.begin(), text.end(), [](char c) { return c == '.' || c == ','; })) return;
  const auto with_point = parse_written_number(text, '.');
  const auto with_comma = parse_written_number(text, ',');
  if (with_point && with_comma) {
    if (ambiguous.empty() && with_point->value != with_comma->value) ambiguous = text;
  } else if (with_point) {
    ++point;
  } else if (with_comma) {
    ++comma;
  }
}

std::optional<char> DecimalVotes::winner() const {
  if (point == 0 && comma == 0) return {};
  return comma > point ? ',' : '.';
}

}  // namespace rt::table::internal
