#include "run_book.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace rt::raylet {
namespace {

/// Calls `visit` with each cell and its row, where row 0 has the columns' names.
template <class Visit>
void read_table(std::string_view encoded, Visit visit) {
  RecordReader table(encoded);
  const uint32_t columns = table.count();
  if (columns == 0) RecordReader::refuse();
  for (uint32_t column = 0; column < columns; ++column) visit(0, table.text());
  for (uint32_t row = 1, rows = table.count(); row <= rows; ++row) {
    for (uint32_t column = 0; column < columns; ++column)
      table.count(1) == 1 ? visit(row, table.text()) : visit(row, table.number());
  }
}

Json table_json(const std::string& name, std::string_view encoded) {
  std::vector<Json::Array> rows;
  read_table(encoded, [&](size_t row, auto cell) {
    rows.resize(row + 1);
    rows[row].emplace_back(cell);
  });
  return Json::object()
      .set("name", name)
      .set("columns", rows[0])
      .set("rows", Json::Array(rows.begin() + 1, rows.end()));
}

template <class Map>
Json::Array names_in(const Map& map) {
  Json::Array names;
  for (const auto& entry : map) names.emplace_back(entry.first);
  return names;
}

template <class Run>
Json heading(const std::string& name, const Run& run) {
  return Json::object().set("name", name).set("started_ms", run.started_ms).set("updated_ms", run.updated_ms);
}

}  // namespace

void RunBook::add(Record::Kind kind, RecordReader& record, int64_t now_ms) {
  const std::string_view name = record.name();
  auto found = runs_.find(name);
  if (found == runs_.end()) {
    if (runs_.size() == max_runs) throw Failure(fmt::format("a job may have {} runs", max_runs));
    found = runs_.emplace(name, Run{.started_ms = now_ms}).first;
  }
  Run& run = found->second;
  run.updated_ms = now_ms;
  if (kind == Record::run) return;
  const std::string_view subject = record.name();
  if (kind == Record::table) return set_table(run, subject, record.rest());
  const std::string_view series = record.name();
  const Point point{record.number(), record.number()};
  if (!std::isfinite(point.step)) RecordReader::refuse();
  add_point(line_of(run, subject, series), point);
}

RunBook::Line& RunBook::line_of(Run& run, std::string_view metric, std::string_view series) {
  if (const auto chart = run.charts.find(metric); chart != run.charts.end()) {
    if (const auto line = chart->second.find(series); line != chart->second.end()) return line->second;
  }
  if (lines_ == max_lines) throw Failure(fmt::format("a job's charts may have {} lines", max_lines));
  ++lines_;
  return run.charts[std::string(metric)][std::string(series)];
}

void RunBook::add_point(Line& line, Point point) {
  std::vector<Point>& points = line.points;
  const auto place = std::ranges::lower_bound(points, point.step, {}, &Point::step);
  if (place != points.end() && place->step == point.step) return void(*place = point);
  const bool is_due = line.logged++ % line.stride == 0;
  if (place == points.end()) {
    if (std::exchange(line.is_last_spare, !is_due)) return void(points.back() = point);
  } else if (!is_due) {
    return;
  }
  points.insert(place, point);
  ++points_;
  thin(line);
  while (points_ > max_points) {
    points_per_line_ /= 2;
    for (auto& run : runs_) {
      for (auto& chart : run.second.charts) {
        for (auto& each : chart.second) thin(each.second);
      }
    }
  }
}

void RunBook::thin(Line& line) {
  if (line.points.size() <= points_per_line_) return;
  std::vector<Point> kept;
  kept.reserve(line.points.size() / 2 + 1);
  for (size_t i = 0; i + 1 < line.points.size(); i += 2) kept.push_back(line.points[i]);
  kept.push_back(line.points.back());
  points_ -= line.points.size() - kept.size();
  line.points = std::move(kept);
  line.stride *= 2;
}

void RunBook::set_table(Run& run, std::string_view name, std::string_view encoded) {
  read_table(encoded, [](size_t, auto) {});
  const auto earlier = run.tables.find(name);
  const bool is_new = earlier == run.tables.end();
  const size_t bytes = table_bytes_ + encoded.size() - (is_new ? 0 : earlier->second.encoded->size());
  if (bytes > max_table_bytes || (is_new && tables_ == max_tables))
    throw Failure(
        fmt::format("a job may have {} tables, of {} in all", max_tables, format_bytes(max_table_bytes)));
  table_bytes_ = bytes;
  tables_ += is_new ? 1 : 0;
  Table& table = run.tables.try_emplace(std::string(name), Table{run.tables.size()}).first->second;
  table.encoded = std::make_shared<const std::string>(encoded);
}

Json RunBook::summary() const {
  Json::Array runs;
  for (const auto& [name, run] : runs_)
    runs.push_back(
        heading(name, run).set("charts", names_in(run.charts)).set("tables", names_in(run.tables)));
  return runs;
}

Json RunBook::content() const {
  const auto line_json = [](const std::string& name, const Line& line) {
    Json::Array steps;
    Json::Array values;
    for (const Point& point : line.points) {
      steps.emplace_back(point.step);
      values.emplace_back(point.value);
    }
    Json json = Json::object().set("name", name).set("logged", line.logged);
    json.set("steps", std::move(steps)).set("values", std::move(values));
    return json;
  };
  Json::Array runs;
  for (const auto& [name, run] : runs_) {
    Json::Array charts;
    for (const auto& [metric, lines] : run.charts) {
      Json::Array series;
      for (const auto& [label, line] : lines) series.push_back(line_json(label, line));
      charts.emplace_back(Json::object()).set("name", metric).set("series", std::move(series));
    }
    Json::Array tables(run.tables.size());
    for (const auto& [title, table] : run.tables) tables[table.rank] = table_json(title, *table.encoded);
    runs.emplace_back(heading(name, run)).set("charts", std::move(charts)).set("tables", std::move(tables));
  }
  return runs;
}

}  // namespace rt::raylet
