// docs/datasets.md lists the keys.
#include "messages.hpp"
#include "sealed_lines.hpp"

#include <rt/learn/schema.hpp>

#include <algorithm>
#include <array>

namespace rt::learn {
namespace {

using namespace internal;
using namespace std::string_view_literals;

constexpr std::string_view format = "rt-schema";
constexpr std::uint64_t version = 1;

// Both are in the order of their enumerators.
constexpr std::array feature_keys{"number-feature"sv,    "category-feature"sv, "boolean-feature"sv,
                                  "timestamp-feature"sv, "year-feature"sv,     "month-feature"sv,
                                  "day-feature"sv,       "weekday-feature"sv,  "hour-feature"sv};
constexpr std::array column_keys{"read-number"sv, "read-text"sv, "read-boolean"sv, "read-date"sv};

void write_reading(const table::Reading& reading, std::vector<Line>& lines) {
  for (const std::string& word : reading.missing) lines.push_back({"missing", word});
  if (reading.decimal) lines.push_back({"decimal", {*reading.decimal}});
  for (const table::ColumnReading& column : reading.columns) {
    const auto key =
        column.verbatim ? "read-verbatim" : column_keys.at(static_cast<std::size_t>(column.type));
    lines.push_back({std::string(key), column.name});
    if (column.decimal) lines.push_back({"read-decimal", {*column.decimal}});
    if (column.date_order) lines.push_back({"read-date-order", std::string(to_string(*column.date_order))});
  }
}

/// False if the line is none that `write_reading` writes.
bool read_reading(const Line& line, table::Reading& reading) {
  const auto& [key, value] = line;
  const bool is_mark = value == "." || value == ",";
  if (const auto* type = std::ranges::find(column_keys, key); type != column_keys.end()) {
    reading.columns.push_back({value, static_cast<table::ColumnType>(type - column_keys.begin())});
  } else if (key == "read-verbatim") {
    reading.columns.push_back({value, table::ColumnType::text, true});
  } else if (key == "missing") {
    reading.missing.push_back(value);
  } else if (key == "decimal" && is_mark) {
    reading.decimal = value[0];
  } else if (key == "read-decimal" && is_mark && !reading.columns.empty()) {
    reading.columns.back().decimal = value[0];
  } else if (key == "read-date-order" && !reading.columns.empty()) {
    reading.columns.back().date_order = table::parse_date_order(value);
  } else {
    return false;
  }
  return true;
}

/// False if the line has no place here.
bool read_line(const Line& line, Schema& schema) {
  const auto& [key, value] = line;
  if (const auto* type = std::ranges::find(feature_keys, key); type != feature_keys.end()) {
    schema.features.push_back({value, static_cast<FeatureType>(type - feature_keys.begin())});
  } else if (key == "category" && !schema.features.empty()) {
    schema.features.back().categories.push_back(value);
  } else if (key == "label") {
    schema.label = value;
  } else if (key == "problem") {
    schema.problem = parse_problem(value);
  } else if (key == "class") {
    schema.classes.push_back(value);
  } else if (key == "column") {
    schema.columns.push_back(value);
  } else if (key == "weight") {
    schema.weight = value;
  } else {
    return read_reading(line, schema.reading);
  }
  return true;
}

bool is_whole(const Schema& schema) {
  const std::size_t classes = schema.classes.size();
  const bool classes_fit = schema.problem == Problem::regression ? classes == 0
                           : schema.problem == Problem::binary   ? classes == 2
                                                                 : classes >= 2;
  return classes_fit && !schema.features.empty() &&
         std::ranges::all_of(schema.features, [](const Feature& one) {
           return (one.type == FeatureType::category) != one.categories.empty();
         });
}

bool read_lines(const std::vector<Line>& lines, Schema& schema) {
  try {
    return std::ranges::all_of(lines, [&](const Line& line) { return read_line(line, schema); }) &&
           is_whole(schema);
  } catch (const std::runtime_error&) {
    // The name of a problem or an order is unknown, and advice about flags would mislead.
    return false;
  }
}

}  // namespace

std::string save_schema(const Schema& schema) {
  std::vector<Line> lines{{"label", schema.label}, {"problem", std::string(to_string(schema.problem))}};
  for (const std::string& name : schema.classes) lines.push_back({"class", name});
  if (!schema.weight.empty()) lines.push_back({"weight", schema.weight});
  for (const std::string& name : schema.columns) lines.push_back({"column", name});
  write_reading(schema.reading, lines);
  for (const Feature& feature : schema.features) {
    lines.push_back({std::string(feature_keys.at(static_cast<std::size_t>(feature.type))), feature.name});
    for (const std::string& category : feature.categories) lines.push_back({"category", category});
  }
  return seal_lines(format, version, lines);
}

Schema load_schema(std::string_view bytes, std::string_view source) {
  const auto lines = unseal_lines(bytes, format, version, source);
  Schema schema;
  if (!lines || !read_lines(*lines, schema))
    throw Error(cat({source, " is damaged: it is not as it was saved; copy it again, or train again"}));
  return schema;
}

}  // namespace rt::learn
