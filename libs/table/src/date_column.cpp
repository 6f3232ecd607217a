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

}  // namespace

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
