#include "column_type.hpp"

#include <table/cell_text.hpp>
#include <table/dates.hpp>

#include <cmath>

namespace rt::table::internal {
namespace {

/// What comes of reading each of a column's words as a date in one order.
struct DateReading {
  DateOrder order;
  std::vector<double> times{};
  std::size_t date_rows = 0;
  std::size_t stray_rows = 0;
  std::optional<std::size_t> stray{};
};

/// The words' dates, or nothing as soon as half the column is something else.
std::optional<std::vector<std::optional<WrittenDate>>> parse_all(const Spellings& cells,
                                                                 std::span<const std::size_t> rows) {
  std::vector<std::optional<WrittenDate>> dates;
  std::size_t stray_rows = 0;
  for (std::size_t word = 0; word < rows.size(); ++word) {
    if (dates.emplace_back(parse_date(cells.words[word])) || is_missing_number(cells.words[word])) continue;
    stray_rows += rows[word];
    if (2 * stray_rows > cells.codes.size()) return {};
  }
  return dates;
}

DateReading read_dates(DateOrder order, std::span<const std::optional<WrittenDate>> dates,
                       const Spellings& cells, std::span<const std::size_t> rows) {
  DateReading reading{order, std::vector<double>(dates.size(), missing_number)};
  for (std::size_t word = 0; word < dates.size(); ++word) {
    if (const auto time = dates[word] ? dates[word]->time(order) : std::nullopt) {
      reading.times[word] = *time;
      reading.date_rows += rows[word];
    } else if (!is_missing_number(cells.words[word])) {
      reading.stray_rows += rows[word];
      cells.keep_earliest(reading.stray, word);
    }
  }
  return reading;
}

/// The likeliest first. Only those who put the day first write points, and most who write slashes do not.
std::vector<DateOrder> orders_to_try(char mark, std::optional<DateOrder> known, const Context& context) {
  if (context.options.date_order) return {*context.options.date_order};
  std::vector orders{DateOrder::mdy, DateOrder::dmy, DateOrder::ymd};
  if (mark != '/') std::swap(orders[0], orders[1]);
  if (known) std::ranges::stable_partition(orders, [&](DateOrder order) { return order == known; });
  return orders;
}

/// Names the first cell that `rival`, which fits as many, reads as another day.
void remark_on_rival(const DateReading& chosen, const DateReading& rival, const Remarks& remarks) {
  std::optional<std::size_t> differing;
  for (std::size_t word = 0; word < chosen.times.size(); ++word) {
    if (std::islessgreater(chosen.times[word], rival.times[word]))
      remarks.cells.keep_earliest(differing, word);
  }
  if (!differing) return;
  remarks.add(*differing, cat({"is read as ", date_text(chosen.times[*differing]), "; pass --date-order ",
                               to_string(rival.order), " if it is ", date_text(rival.times[*differing])}));
}

/// As in "Date", "order_date", "OrderDate" and "date of birth", but not "update".
bool is_named_date(std::string_view name) {
  const std::string key = cat({" ", loose_key(name), " "});
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const std::size_t at = key.rfind("date");
  return name.ends_with("Date") ||
         (at != std::string::npos && !is_letter(key[at - 1]) && !is_letter(key[at + 4]));
}

}  // namespace

void unmask_dates(ColumnData& column, const ColumnReading& plan, Context& context) {
  const bool is_expected = context.options.like.columns.empty() || plan.type == ColumnType::date;
  if (column.type != ColumnType::number || !is_expected || !is_named_date(column.name)) return;
  // The years 1954 to 2064 as days, and 1900 to 2099 as digits.
  const auto is_masked = [](double number) {
    const bool in_range = (number >= 20'000 && number < 60'000) ||
                          (number >= 19e6 && number < 21e6 && number == std::trunc(number));
    return std::isnan(number) || (in_range && time_of_number(number));
  };
  const auto first =
      std::ranges::find_if_not(column.numbers, [](double number) { return std::isnan(number); });
  if (first == column.numbers.end() || !std::ranges::all_of(column.numbers, is_masked)) return;
  context.notices.push_back(cat({context.source, ", column ", in_quotes(column.name), ": ",
                                 number_text(*first), " is read as ", date_text(*time_of_number(*first)),
                                 "; give the column a name without \"date\" if it holds numbers"}));
  for (double& number : column.numbers) number = time_of_number(number).value_or(missing_number);
  column.type = ColumnType::date;
}

std::optional<ColumnData> date_column(const ColumnReading& plan, const Remarks& remarks) {
  const Spellings& cells = remarks.cells;
  Context& context = remarks.context;
  const std::vector<std::size_t> rows = cells.rows_by_word();
  const auto dates = parse_all(cells, rows);
  if (!dates) return {};
  const auto open = std::ranges::find_if(*dates, [](const auto& date) { return date && date->mark != 0; });
  const bool order_matters = open != dates->end();
  const std::optional<DateOrder> known = plan.date_order ? plan.date_order : context.date_order;

  std::vector<DateReading> readings;
  for (DateOrder order :
       order_matters ? orders_to_try((*open)->mark, known, context) : std::vector{DateOrder::ymd})
    readings.push_back(read_dates(order, *dates, cells, rows));
  std::ranges::stable_sort(readings, std::greater(), &DateReading::date_rows);
  const DateReading& best = readings[0];
  if (best.date_rows <= best.stray_rows) {
    if (order_matters && context.options.date_order && best.stray)
      remarks.add_strays(*best.stray, best.stray_rows, "date", true);
    return {};
  }
  if (best.stray) {
    const bool stays_text =
        plan.type != ColumnType::date && best.date_rows < values_per_stray * best.stray_rows;
    remarks.add_strays(*best.stray, best.stray_rows, "date", stays_text);
    if (stays_text) return {};
  }
  const bool is_tie = readings.size() > 1 && readings[1].date_rows == best.date_rows;
  if (is_tie && best.order != known) remark_on_rival(best, readings[1], remarks);
  if (order_matters && !is_tie) context.date_order = best.order;
  remarks.note_missing_words();
  return ColumnData{.type = ColumnType::date,
                    .date_order = order_matters ? std::optional(best.order) : std::nullopt,
                    .numbers = cells.spread(best.times)};
}

}  // namespace rt::table::internal
