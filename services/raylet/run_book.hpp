#pragma once

#include <map>
#include <memory>
#include <vector>

#include "base/json.hpp"
#include "base/limits.hpp"
#include "record_reader.hpp"

namespace rt::raylet {

/// The runs of one job. A copy is cheap enough for the hot thread, which leaves the JSON to another.
class RunBook {
 public:
  static constexpr size_t max_runs = 1000;
  static constexpr size_t max_lines = 10'000;
  static constexpr size_t max_tables = 1000;
  static constexpr size_t max_table_bytes = 8 * limits::mib;
  /// Lines are thinned to stay within these.
  static constexpr size_t max_points_per_line = 2048;
  static constexpr size_t max_points = 100'000;

  /// Throws a Failure that says why the record is not kept.
  void add(Record::Kind kind, RecordReader& record, int64_t now_ms);

  /// Each run's name, times and what it has.
  Json summary() const;
  Json content() const;

 private:
  struct Point {
    double step;
    double value;
  };
  /// Of the points that were logged it keeps one in `stride`, and the last.
  struct Line {
    std::vector<Point> points;
    uint64_t logged = 0;
    uint64_t stride = 1;
    /// The last point is there only for being the last.
    bool is_last_spare = false;
  };
  template <class T>
  using ByName = std::map<std::string, T, std::less<>>;
  struct Table {
    /// Tables are shown in the order in which they first came.
    size_t rank = 0;
    /// As the record has it.
    std::shared_ptr<const std::string> encoded;
  };
  struct Run {
    int64_t started_ms = 0;
    int64_t updated_ms = 0;
    /// By metric, then by series.
    ByName<ByName<Line>> charts;
    ByName<Table> tables;
  };

  Line& line_of(Run& run, std::string_view metric, std::string_view series);
  void add_point(Line& line, Point point);
  void thin(Line& line);
  void set_table(Run& run, std::string_view name, std::string_view encoded);

  ByName<Run> runs_;
  size_t lines_ = 0;
  size_t points_ = 0;
  size_t points_per_line_ = max_points_per_line;
  size_t tables_ = 0;
  size_t table_bytes_ = 0;
};

}  // namespace rt::raylet
