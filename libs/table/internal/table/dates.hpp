// Dates as people and programs write them. A time is in seconds since the start of 1970, and one that names
// no zone is taken as it stands.
#pragma once

#include <rt/table/table.hpp>

#include <array>

namespace rt::table::internal {

inline constexpr double seconds_per_day = 86'400;

/// As in POSIX, 69 is 1969 and 68 is 2068.
inline int full_year(int two_digits) { return two_digits + (two_digits < 69 ? 2000 : 1900); }

/// A date whose three numbers may still have to be put in order.
struct WrittenDate {
  enum class Shape : std::uint8_t {
    settled,     ///< Year, month and day, as in 2024-01-31 or 31 Jan 2024.
    year_last,   ///< As in 01/02/2024.
    short_year,  ///< As in 01/02/24.
  };

  std::array<int, 3> numbers{};
  Shape shape = Shape::settled;
  /// What stands between the numbers.
  char mark = 0;
  /// The time of day, less its zone's offset.
  double seconds = 0;

  /// Nothing if there is no such day.
  std::optional<double> time(DateOrder order) const;
};

std::optional<WrittenDate> parse_date(std::string_view text);

/// Whether `text` is a date in some order.
bool is_date(std::string_view text);

/// The time that a number stands for where a date is expected: 20240131, a spreadsheet's count of days, or
/// seconds or milliseconds since 1970.
std::optional<double> time_of_number(double number);

/// A time by the calendar.
struct CalendarTime {
  int year = 0;
  int month = 0;
  int day = 0;
  /// Monday is 0.
  int weekday = 0;
  double seconds = 0;
};

CalendarTime calendar_time(double time);

/// ISO 8601, without a time of day at midnight.
std::string date_text(double time);

}  // namespace rt::table::internal
