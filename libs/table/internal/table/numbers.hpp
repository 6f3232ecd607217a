#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rt::table::internal {

/// Reads a number as programs write it: a sign, digits, the decimal mark and an exponent, or "inf".
bool parse_plain_number(std::string_view text, char decimal, double& value);

/// One to three digits, unless they are padded. It has no loop, whose end would be guessed wrong whenever the
/// length changes.
inline bool parse_tiny_number(std::string_view text, double& value) {
  struct Weights {
    unsigned first, middle, least;
  };
  static constexpr std::array<Weights, 3> by_size{{{0, 0, 0}, {10, 0, 10}, {100, 10, 100}}};
  if (text.empty() || text.size() > by_size.size()) return false;
  const auto digit = [&](std::size_t at) { return static_cast<unsigned>(text[at] - '0'); };
  const unsigned first = digit(0);
  const unsigned middle = digit(text.size() / 2);
  const unsigned last = digit(text.size() - 1);
  const Weights& weights = by_size[text.size() - 1];
  const unsigned number = first * weights.first + middle * weights.middle + last;
  value = number;
  return std::max({first, middle, last}) <= 9 && number >= weights.least;
}

/// A quick way to the same value, for a minus and up to 15 digits with at most one mark among them. Those and
/// their power of ten are exact in a double, so their quotient is rounded right. Refuses a padded code: 007.
inline bool parse_short_number(std::string_view text, char decimal, double& value) {
  static constexpr std::array<double, 16> powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (parse_tiny_number(text, value)) return true;
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  if (text.empty() || text.size() >= powers.size()) return false;
  std::int64_t digits = 0;
  std::size_t at = 0;
  const auto take_digits = [&] {
    for (; at < text.size() && text[at] >= '0' && text[at] <= '9'; ++at)
      digits = 10 * digits + (text[at] - '0');
  };
  take_digits();
  value = static_cast<double>(digits);
  if (at < text.size()) {
    if (text[at] != decimal || text.size() == 1) return false;
    const std::size_t decimals = text.size() - ++at;
    take_digits();
    if (at < text.size()) return false;
    value = static_cast<double>(digits) / powers[decimals];
  } else if (text[0] == '0' && at > 1) {
    return false;
  }
  if (negative) value = -value;
  return true;
}

/// A number as people write it.
struct WrittenNumber {
  double value = 0;
  /// The currency sign, percent sign or unit beside it.
  std::string unit;
};

/// Also takes thousands marks, a unit, full-width digits, and negatives as (5) or 5-.
std::optional<WrittenNumber> parse_written_number(std::string_view text, char decimal);

/// Whether `text` is a written number with either decimal mark.
bool is_number(std::string_view text);

/// Counts what cells say about the decimal mark.
struct DecimalVotes {
  std::size_t point = 0;
  std::size_t comma = 0;
  /// The first cell that is a different number with each mark, such as 1,234.
  std::string ambiguous;

  void add(std::string_view text);
  /// The mark that more cells need.
  std::optional<char> winner() const;
};

}  // namespace rt::table::internal
