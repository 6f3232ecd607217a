/// Curves and tables that the dashboard shows, while the job runs and after it. docs/dashboard.md is the
/// guide.
///
///     rt::Run run("digits");
///     run.log("loss", epoch, loss, "fold 1");
///     run.table("leaderboard", {"model", "score"}, {{"LightGBM", 0.87}, {"XGBoost", 0.86}});
#pragma once

#include <cmath>
#include <rt/api/record.hpp>
#include <type_traits>
#include <variant>
#include <vector>

namespace rt {

/// A run is known by its name within its job, so any process of the job may make one and add to it.
class Run {
 public:
  /// Text or a number. A number that is not finite shows as an empty cell.
  struct Cell {
    Cell(const char* text) : value(std::string(text)) {}
    Cell(std::string_view text) : value(std::string(text)) {}
    Cell(std::string text) : value(std::move(text)) {}
    template <class Number>
      requires std::is_arithmetic_v<Number>
    Cell(Number number) : value(static_cast<double>(number)) {}

    std::variant<double, std::string> value;
  };
  using Row = std::vector<Cell>;

  explicit Run(std::string_view name) : name_(detail::checked_name(name, "a run's name")) {
    detail::check(detail::Record(detail::Record::run).text(name_).publish());
  }

  const std::string& name() const { return name_; }

  /// Adds a point to the chart of `metric`, which has a line for each `series`. Steps may come in any order,
  /// and a repeated one, as after a retry, replaces the value.
  void log(std::string_view metric, double step, double value, std::string_view series = "") const {
    if (!std::isfinite(step)) throw InvalidArgument("a step must be a finite number");
    detail::Record record(detail::Record::point);
    record.text(name_).text(detail::checked_name(metric, "a metric's name"));
    record.text(detail::checked_name(series, "a series' name", 0)).number(step).number(value);
    detail::check(record.publish());
  }

  /// Shows a table, in place of any earlier one of this name.
  void table(std::string_view name, const std::vector<std::string>& columns,
             const std::vector<Row>& rows) const {
    const auto refuse = [&](const std::string& reason) {
      return InvalidArgument("cannot publish the table `" + std::string(name) + "`: " + reason);
    };
    detail::Record record(detail::Record::table);
    record.text(name_).text(detail::checked_name(name, "a table's name")).count(columns.size());
    if (columns.empty()) throw refuse("it has no columns");
    for (const std::string& column : columns) record.text(column);
    record.count(rows.size());
    for (const Row& row : rows) {
      if (row.size() != columns.size()) {
        throw refuse("it has " + std::to_string(columns.size()) + " columns, and a row of " +
                     std::to_string(row.size()));
      }
      for (const Cell& cell : row) {
        const std::string* text = std::get_if<std::string>(&cell.value);
        text != nullptr ? record.count(1).text(*text) : record.count(0).number(std::get<double>(cell.value));
      }
    }
    if (record.bytes().size() > detail::Record::max_bytes) throw refuse("it is larger than 256 KiB");
    detail::check(record.publish());
  }

  /// Shows the rows as lines across an axis for each column. The first row stands out, and later ones fade.
  void parallel_coordinates(std::string_view name, const std::vector<std::string>& columns,
                            const std::vector<Row>& rows) const {
    table(std::string(name) + " (parallel coordinates)", columns, rows);
  }

 private:
  std::string name_;
};

}  // namespace rt
