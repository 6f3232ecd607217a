#include <table/dates.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

namespace rt::table::internal {

std::optional<double> WrittenDate::time(DateOrder order) const {
  auto [year, month, day] = numbers;
  if (shape == Shape::year_last && order == DateOrder::ymd) return {};
  if (shape != Shape::settled && order != DateOrder::ymd) std::swap(year, day);
  if (shape != Shape::settled && order == DateOrder::mdy) std::swap(month, day);
  if (shape == Shape::short_year) year = full_year(year);
  if (month > 12 || day > 31) return {};
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return {};
  return std::chrono::sys_days(date).time_since_epoch().count() * seconds_per_day + seconds;
}

bool is_date(std::string_view text) {
  const auto date = parse_date(text);
  return date && (date->time(DateOrder::dmy) || date->time(DateOrder::mdy) || date->time(DateOrder::ymd));
}

std::optional<double> time_of_number(double number) {
  constexpr double spreadsheet_day_of_1970 = 25'569;
  if (number >= 1e4 && number < 1e5) return std::round((number - spreadsheet_day_of_1970) * seconds_per_day);
  if (number >= 1e7 && number < 1e8) {
    const int digits = static_cast<int>(number);
    return WrittenDate{{digits / 10'000, digits / 100 % 100, digits % 100}}.time(DateOrder::ymd);
  }
  if (number >= 1e8 && number < 1e10) return number;
  if (number >= 1e11 && number < 1e13) return number / 1000;
  return {};
}

CalendarTime calendar_time(double time) {
  const double days = std::floor(time / seconds_per_day);
  const std::chrono::sys_days start{std::chrono::days(static_cast<int>(days))};
  const std::chrono::year_month_day date(start);
  return {.year = static_cast<int>(date.year()),
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day())),
          .weekday = static_cast<int>(std::chrono::weekday(start).iso_encoding()) - 1,
          .seconds = time - days * seconds_per_day};
}

std::string date_text(double time) {
  const CalendarTime parts = calendar_time(std::round(time * 1000) / 1000);
  const int milliseconds = static_cast<int>(std::lround(parts.seconds * 1000));
  std::array<char, 96> buffer{};
  std::snprintf(buffer.data(), buffer.size(), "%04d-%02d-%02d %02d:%02d:%02d.%03d", parts.year, parts.month,
                parts.day, milliseconds / 3'600'000, milliseconds / 60'000 % 60, milliseconds / 1000 % 60,
                milliseconds % 1000);
  const std::string text(buffer.data());
  return text.substr(0, milliseconds == 0          ? text.find(' ')
                        : milliseconds % 1000 == 0 ? text.find('.')
                                                   : text.size());
}

}  // namespace rt::table::internal
