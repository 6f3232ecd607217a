// strptime and std::chrono::parse need the format first, and follow the locale. A cell comes with neither.
#include <table/cell_text.hpp>
#include <table/dates.hpp>

#include <algorithm>

namespace rt::table::internal {
namespace {

using namespace std::string_view_literals;

constexpr std::array months{"january"sv,   "february"sv, "march"sv,    "april"sv,
                            "may"sv,       "june"sv,     "july"sv,     "august"sv,
                            "september"sv, "october"sv,  "november"sv, "december"sv};
constexpr std::array weekdays{"monday"sv, "tuesday"sv,  "wednesday"sv, "thursday"sv,
                              "friday"sv, "saturday"sv, "sunday"sv};

/// A run of digits, or a month's name, which has no digits.
struct Part {
  int value = 0;
  int digits = 0;

  bool is_name() const { return digits == 0; }
  bool is_small() const { return digits == 1 || digits == 2; }
  /// Far years are likelier to be part of a code.
  bool is_year() const { return digits == 4 && value >= 1500 && value < 2500; }
};

/// Each `take` moves on only if it finds what it looks for.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  bool at_digit() const { return !at_end() && rest_[0] >= '0' && rest_[0] <= '9'; }

  bool take(char c) {
    const bool found = !at_end() && rest_[0] == c;
    if (found) rest_.remove_prefix(1);
    return found;
  }

  bool take(std::string_view word) {
    const bool found = !at_end() && (rest_[0] | 0x20) == (word[0] | 0x20) &&
                       same_letters(rest_.substr(0, word.size()), word);
    if (found) rest_.remove_prefix(word.size());
    return found;
  }

  Part take_digits() {
    constexpr int max_digits = 9;
    Part part;
    for (; part.digits < max_digits && at_digit(); ++part.digits, rest_.remove_prefix(1))
      part.value = 10 * part.value + (rest_[0] - '0');
    return part;
  }

  /// The place in `names`, from 1, of the one whose first three or more letters come next; else 0.
  int take_name(std::span<const std::string_view> names) {
    const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
    const std::string_view word(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), is_letter));
    for (std::size_t i = 0; word.size() >= 3 && i < names.size(); ++i) {
      if (!same_letters(names[i].substr(0, word.size()), word)) continue;
      rest_.remove_prefix(word.size());
      return static_cast<int>(i) + 1;
    }
    return 0;
  }

  /// What separates two parts of a date, such as "-" or ", ". Gives its first character, or 0.
  char take_mark() {
    const char mark = at_end() ? '\0' : rest_[0];
    if (take('-') || take('/')) return mark;
    if (take("年") || take("月")) return '-';
    bool found = take('.') || take(',');
    while (take(' ')) found = true;
    return found ? mark : '\0';
  }

 private:
  std::string_view rest_;
};

std::optional<Part> take_part(Cursor& cursor) {
  if (!cursor.at_digit()) {
    const int month = cursor.take_name(months);
    return month == 0 ? std::nullopt : std::optional(Part{month});
  }
  const Part part = cursor.take_digits();
  for (std::string_view ordinal : {"st"sv, "nd"sv, "rd"sv, "th"sv}) {
    if (cursor.take(ordinal)) break;
  }
  return part;
}

/// 2024-01, 01/2024 or Jan 2024: the first of that month.
std::optional<WrittenDate> month_of(Part first, Part second, char mark) {
  if (!first.is_year()) std::swap(first, second);
  const bool is_month = second.is_name() || (second.digits == 2 && (mark == '-' || mark == '/'));
  if (!first.is_year() || !is_month) return {};
  return WrittenDate{{first.value, second.value, 1}};
}

std::optional<WrittenDate> day_with_name(Part first, Part second, Part third) {
  if (first.is_year()) std::swap(first, third);
  if (first.is_name()) std::swap(first, second);
  if (!first.is_small() || !second.is_name() || (!third.is_year() && third.digits != 2)) return {};
  return WrittenDate{{third.is_year() ? third.value : full_year(third.value), second.value, first.value}};
}

std::optional<WrittenDate> day_in_numbers(Part first, Part second, Part third, char mark) {
  using Shape = WrittenDate::Shape;
  if ((mark != '-' && mark != '/' && mark != '.') || !second.is_small()) return {};
  const std::array numbers{first.value, second.value, third.value};
  const bool padded = second.digits == 2 && third.digits == 2;
  if ((first.is_year() && third.is_small()) || (first.digits == 4 && padded)) return WrittenDate{numbers};
  if (first.is_small() && third.is_year()) return WrittenDate{numbers, Shape::year_last, mark};
  // 1.2.10 is a version.
  if (!first.is_small() || third.digits != 2 || (mark == '.' && (!padded || first.digits != 2))) return {};
  return WrittenDate{numbers, Shape::short_year, mark};
}

std::optional<WrittenDate> take_day(Cursor& cursor) {
  if (!cursor.at_digit() && cursor.take_name(weekdays) != 0) cursor.take_mark();
  const auto first = take_part(cursor);
  const char mark = first ? cursor.take_mark() : '\0';
  const auto second = mark != 0 ? take_part(cursor) : std::nullopt;
  if (!second) return {};
  if (cursor.at_end()) return month_of(*first, *second, mark);
  const char second_mark = cursor.take_mark();
  const auto third = second_mark != 0 ? take_part(cursor) : std::nullopt;
  if (!third) return {};
  cursor.take("日");
  if (first->is_name() || second->is_name()) return day_with_name(*first, *second, *third);
  return mark == second_mark ? day_in_numbers(*first, *second, *third, mark) : std::nullopt;
}

/// Hours and minutes, and perhaps seconds, their fraction, and AM or PM.
std::optional<double> take_clock(Cursor& cursor) {
  Part hour = cursor.take_digits();
  if (!hour.is_small() || !cursor.take(':')) return {};
  const Part minute = cursor.take_digits();
  const Part second = cursor.take(':') ? cursor.take_digits() : Part{0, 2};
  double fraction = 0;
  if (cursor.take('.') || cursor.take(',')) {
    const Part digits = cursor.take_digits();
    fraction = digits.value;
    for (int i = 0; i < digits.digits; ++i) fraction /= 10;
  }
  if (!cursor.take(' ')) cursor.take("\u202F");
  if (const bool late = cursor.take("pm"); late || cursor.take("am")) {
    if (hour.value > 12) return {};
    hour.value = hour.value % 12 + (late ? 12 : 0);
  }
  if (hour.value > 24 || minute.digits != 2 || minute.value > 59 || second.digits != 2 || second.value > 60)
    return {};
  return 3600 * hour.value + 60 * minute.value + second.value + fraction;
}

/// Seconds ahead of UTC.
std::optional<int> take_zone(Cursor& cursor) {
  cursor.take(' ');
  if (cursor.take('Z')) return 0;
  if (!cursor.take("utc")) cursor.take("gmt");
  const int sign = cursor.take('+') ? 1 : cursor.take('-') ? -1 : 0;
  if (sign == 0) return 0;
  const Part first = cursor.take_digits();
  const auto ahead = [&](int hours, int minutes) {
    return hours < 24 && minutes < 60 ? std::optional(sign * (hours * 3600 + minutes * 60)) : std::nullopt;
  };
  if (first.digits == 4) return ahead(first.value / 100, first.value % 100);
  const Part minutes = cursor.take(':') ? cursor.take_digits() : Part{0, 2};
  if (!first.is_small() || minutes.digits != 2) return {};
  return ahead(first.value, minutes.value);
}

/// A quick way for what programs write: 2024-01-31, perhaps with 23:59:59.
std::optional<WrittenDate> iso_date(std::string_view text) {
  const bool has_clock = text.size() == 19;
  if ((!has_clock && text.size() != 10) || text[4] != '-' || text[7] != '-') return {};
  if (has_clock && ((text[10] != ' ' && text[10] != 'T') || text[13] != ':' || text[16] != ':')) return {};
  unsigned highest = 0;
  const auto pair = [&](std::size_t at) {
    const auto tens = static_cast<unsigned>(text[at] - '0');
    const auto ones = static_cast<unsigned>(text[at + 1] - '0');
    highest = std::max({highest, tens, ones});
    return static_cast<int>(10 * (tens & 15) + (ones & 15));
  };
  WrittenDate date{{100 * pair(0) + pair(2), pair(5), pair(8)}};
  if (has_clock) {
    const std::array clock{pair(11), pair(14), pair(17)};
    if (clock[0] > 23 || clock[1] > 59 || clock[2] > 59) return {};
    date.seconds = 3600 * clock[0] + 60 * clock[1] + clock[2];
  }
  return highest <= 9 ? std::optional(date) : std::nullopt;
}

}  // namespace

std::optional<WrittenDate> parse_date(std::string_view text) {
  if (auto date = iso_date(text)) return date;
  Cursor cursor(text);
  std::optional<WrittenDate> date = take_day(cursor);
  if (!date || cursor.at_end()) return date;
  if (!cursor.take('T') && cursor.take_mark() == 0) return {};
  const auto clock = take_clock(cursor);
  const auto zone = clock ? take_zone(cursor) : std::nullopt;
  if (!zone || !cursor.at_end()) return {};
  date->seconds = *clock - *zone;
  return date;
}

}  // namespace rt::table::internal
