#include "features.hpp"

#include <table/dates.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rt::learn::internal {
namespace {

using table::ColumnType;
using Rows = std::span<const std::uint32_t>;

/// A missing cell counts as a value, since that a cell is missing can say something.
template <class T>
bool is_constant(std::span<const T> cells, Rows rows) {
  const T first = cells[rows[0]];
  return std::ranges::all_of(rows, [&](std::uint32_t row) {
    return cells[row] == first || (std::isnan(cells[row]) && std::isnan(first));
  });
}

bool is_nearly_unique(const table::Column& column, Rows rows) {
  const std::vector<std::size_t> counts = level_counts(column, rows);
  return are_nearly_unique(counts.size() - std::ranges::count(counts, 0),
                           std::reduce(counts.begin(), counts.end()), rows.size());
}

std::vector<std::string> categories_of(const table::Column& column, Rows rows) {
  const std::vector<std::size_t> counts = level_counts(column, rows);
  return levels_in(column, rows, least_rows_of_category(counts.size() - std::ranges::count(counts, 0)));
}

bool varies(FeatureType part, std::span<const double> times, Rows rows) {
  std::optional<double> first;
  return std::ranges::any_of(rows, [&](std::uint32_t row) {
    if (std::isnan(times[row])) return false;
    const double value = part_of_date(part, times[row]);
    if (!first) first = value;
    return value != *first;
  });
}

}  // namespace

bool are_nearly_unique(std::size_t categories, std::size_t values, std::size_t rows) {
  // A float counts exactly no further than this.
  constexpr std::size_t max_categories = std::size_t{1} << 24;
  constexpr std::size_t enough_values = 50;
  return 100 * categories > 99 * (values >= enough_values ? values : rows) || categories > max_categories;
}

std::size_t least_rows_of_category(std::size_t categories) {
  constexpr std::size_t many = 1000;
  return categories > many ? 2 : 1;
}

double part_of_date(FeatureType part, double time) {
  if (std::isnan(time) || part == FeatureType::timestamp) return time;
  const table::internal::CalendarTime date = table::internal::calendar_time(time);
  switch (part) {
    case FeatureType::year: return date.year;
    case FeatureType::month: return date.month;
    case FeatureType::day: return date.day;
    case FeatureType::weekday: return date.weekday;
    default: return date.seconds / 3600;
  }
}

ColumnUse judge_column(const table::Column& column, Rows rows) {
  const bool is_text = column.type() == ColumnType::text;
  if (is_text ? is_constant(column.codes(), rows) : is_constant(column.numbers(), rows))
    return ColumnUse::constant;
  return is_text && is_nearly_unique(column, rows) ? ColumnUse::unique : ColumnUse::feature;
}

std::vector<Feature> features_of(const table::Column& column, Rows rows) {
  const std::string name(column.name());
  if (column.type() == ColumnType::text) return {{name, FeatureType::category, categories_of(column, rows)}};
  if (column.type() == ColumnType::boolean) return {{name, FeatureType::boolean}};
  if (column.type() == ColumnType::number) return {{name, FeatureType::number}};
  std::vector<Feature> parts{{name, FeatureType::timestamp}};
  for (FeatureType part : calendar_parts) {
    if (varies(part, column.numbers(), rows)) parts.push_back({name, part});
  }
  return parts;
}

Encoded encode_column(const Feature& feature, const table::Column& column) {
  if (feature.type == FeatureType::category) return as_categories(column, feature.categories);
  if (feature.type == FeatureType::boolean) return as_booleans(column);
  return is_part_of_date(feature.type) ? as_dates(column) : as_numbers(column);
}

std::vector<double> part_of_dates(FeatureType part, std::span<const double> times) {
  std::vector<double> values(times.size());
  std::ranges::transform(times, values.begin(), [&](double time) { return part_of_date(part, time); });
  return values;
}

}  // namespace rt::learn::internal
