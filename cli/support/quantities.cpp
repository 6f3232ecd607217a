#include "support/quantities.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <map>

#include "base/failure.hpp"

namespace rt::cli {

uint64_t read_count(const std::string& text, const std::string& what, uint64_t least, uint64_t most) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc() && *end == '\0' && count >= least && count <= most) return count;
  throw Failure(fmt::format("{} is `{}`, but must be a whole number from {} to {}", what, text, least, most));
}

double read_number(const std::string& text, const std::string& what) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && *end == '\0' && std::isfinite(number) && number >= 0) return number;
  throw Failure(fmt::format("{} is `{}`, but must be a number of 0 or more", what, text));
}

Duration read_duration(const std::string& text, const std::string& what) {
  // Longer than anyone waits, and far from where a deadline would overflow.
  constexpr double longest_seconds = 1e8;
  const std::map<std::string, double> units{{"", 1},     {"s", 1},    {"m", 60},
                                            {"min", 60}, {"h", 3600}, {"d", 86400}};
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && units.contains(end) && std::isfinite(number) && number >= 0)
    return from_seconds(std::min(longest_seconds, number * units.at(end)));
  throw Failure(
      fmt::format("{} is `{}`, but must be a number of seconds, or a time such as 10min or 4h", what, text));
}

double read_time_limit(const std::string& text) {
  const double limit = seconds(read_duration(text, "--time-limit"));
  if (limit <= 0) throw Failure(fmt::format("--time-limit is `{}`, but must be above 0", text));
  return limit;
}

}  // namespace rt::cli
