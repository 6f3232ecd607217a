#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rt::table::internal {

/// Reads a number as programs write it: a sign, digits, the decimal mark and an exponent, or "inf".
bool parse_plain_number(std::string_view text, char decimal, double& value);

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
