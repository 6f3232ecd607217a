#include "dataset_blob.hpp"
#include "features.hpp"
#include "label.hpp"
#include "messages.hpp"
#include "uses.hpp"
#include "weights_and_groups.hpp"

#include <rt/learn/survey.hpp>
#include <table/numbers.hpp>

#include <algorithm>
#include <cmath>

namespace rt::learn {
namespace {

using namespace internal;
using table::ColumnType;
using Rows = std::span<const std::uint32_t>;

/// Two values show that a column varies.
constexpr std::size_t telling_values = 2;

FeatureType first_feature_of(ColumnType type) {
  switch (type) {
    case ColumnType::text: return FeatureType::category;
    case ColumnType::boolean: return FeatureType::boolean;
    case ColumnType::date: return FeatureType::timestamp;
    default: return FeatureType::number;
  }
}

/// A part may have too few cells to show the type that all agreed on.
std::vector<double> cells_as(ColumnType type, const table::Column& column) {
  return encode_column({.type = first_feature_of(type)}, column).cells;
}

ColumnSurvey survey_text(const table::Column& column, Rows rows) {
  ColumnSurvey survey{.missing = rows.size()};
  const std::vector<std::size_t> counts =
      column.type() == ColumnType::text ? level_counts(column, rows) : std::vector<std::size_t>();
  for (std::size_t code = 0; code < counts.size(); ++code) {
    survey.missing -= counts[code];
    if (counts[code] == 1 && counts.size() > max_surveyed_levels) {
      ++survey.unnamed_levels;
    } else if (counts[code] > 0) {
      survey.levels.emplace(column.level(code), counts[code]);
    }
  }
  return survey;
}

ColumnSurvey survey_values(ColumnType type, const table::Column& column, Rows rows) {
  const std::vector<double> cells = cells_as(type, column);
  ColumnSurvey survey;
  survey.values.resize(type == ColumnType::date ? 1 + calendar_parts.size() : 1);
  for (std::uint32_t row : rows) {
    if (std::isnan(cells[row])) {
      ++survey.missing;
      continue;
    }
    for (std::size_t i = 0; i < survey.values.size(); ++i) {
      if (survey.values[i].size() < telling_values)
        survey.values[i].insert(i == 0 ? cells[row] : part_of_date(calendar_parts[i - 1], cells[row]));
    }
  }
  return survey;
}

/// Leaves out of `rows` those that have no label of that type.
void survey_labels(ColumnType type, const table::Column& column, std::vector<std::uint32_t>& rows,
                   Survey& survey) {
  const std::vector<double> cells = cells_as(type, column);
  std::erase_if(rows, [&](std::uint32_t row) { return std::isnan(cells[row]); });
  for (std::uint32_t row : rows) {
    survey.are_labels_whole = survey.are_labels_whole && cells[row] == std::trunc(cells[row]);
    if (survey.labels.size() <= max_classes && !survey.labels.contains(cells[row]))
      survey.labels.emplace(cells[row], column.text(row));
  }
}

LabelValues label_values(const Survey& survey, std::size_t index, ColumnType type) {
  LabelValues values;
  for (const auto& [text, rows] : survey.columns[index].levels) values.texts.push_back(text);
  for (const auto& [number, text] : survey.labels) values.texts.push_back(text);
  values.count = values.texts.size() + survey.columns[index].unnamed_levels;
  values.look_like_classes =
      type != ColumnType::number || (survey.are_labels_whole && are_few_enough(values.count, survey.rows));
  return values;
}

/// Adds its features, if it has any.
ColumnUse use_column(const ColumnSurvey& survey, const table::ColumnReading& column, std::size_t rows,
                     std::vector<Feature>& features) {
  const bool is_text = column.type == ColumnType::text;
  const std::size_t distinct =
      is_text ? survey.levels.size() + survey.unnamed_levels : survey.values[0].size();
  if (distinct + (survey.missing > 0 ? 1 : 0) < telling_values) return ColumnUse::constant;
  if (is_text && are_nearly_unique(distinct, rows - survey.missing, rows)) return ColumnUse::unique;
  features.push_back({column.name, first_feature_of(column.type)});
  for (const auto& [text, count] : survey.levels) {
    if (count >= least_rows_of_category(distinct)) features.back().categories.push_back(text);
  }
  for (std::size_t i = 1; i < survey.values.size(); ++i) {
    if (survey.values[i].size() >= telling_values) features.push_back({column.name, calendar_parts[i - 1]});
  }
  return ColumnUse::feature;
}

}  // namespace

void Survey::add(Survey part) {
  if (columns.empty()) {
    *this = std::move(part);
    return;
  }
  rows += part.rows;
  are_labels_whole = are_labels_whole && part.are_labels_whole;
  if (labels.size() <= max_classes) labels.merge(part.labels);
  for (std::size_t index = 0; index < columns.size(); ++index) {
    ColumnSurvey& ours = columns[index];
    ColumnSurvey& theirs = part.columns.at(index);
    ours.missing += theirs.missing;
    ours.unnamed_levels += theirs.unnamed_levels;
    for (const auto& [text, count] : theirs.levels) ours.levels[text] += count;
    for (std::size_t i = 0; i < ours.values.size(); ++i) {
      if (ours.values[i].size() < telling_values) ours.values[i].merge(theirs.values.at(i));
    }
  }
}

Survey survey_part(table::TableView part, const table::Reading& reading, const DatasetOptions& options) {
  if (!options.group.empty()) throw Error("the rows of a table in parts cannot be put in groups");
  if (part.columns() != reading.columns.size())
    throw Error(cat({part.source(), " was not read with the columns that the parts agreed on"}));
  Survey survey{.uses = given_uses(part, options)};
  const std::size_t label = part.index_of(options.label);
  const table::Column labels = part.column(label);
  std::vector<std::uint32_t> rows = all_rows(part.rows());
  std::erase_if(rows, [&](std::uint32_t row) { return labels.is_missing(row); });
  if (!options.weight.empty()) {
    std::vector<std::string> told_when_encoded;
    read_weights(part.column(part.index_of(options.weight)), part.source(), rows, told_when_encoded, true);
  }
  if (const ColumnType type = reading.columns[label].type; type != ColumnType::text)
    survey_labels(type, labels, rows, survey);
  survey.rows = rows.size();
  survey.columns.resize(part.columns());
  for (std::size_t index = 0; index < part.columns(); ++index) {
    if (survey.uses[index] != ColumnUse::feature && index != label) continue;
    const ColumnType type = reading.columns[index].type;
    survey.columns[index] = type == ColumnType::text ? survey_text(part.column(index), rows)
                                                     : survey_values(type, part.column(index), rows);
  }
  return survey;
}

Dataset infer_schema(const Survey& survey, const table::Reading& reading, const DatasetOptions& options,
                     std::string_view source) {
  const auto index_of = [&](ColumnUse use) {
    return std::ranges::find(survey.uses, use) - survey.uses.begin();
  };
  const table::ColumnReading& label = reading.columns.at(index_of(ColumnUse::label));
  Dataset dataset{.uses = survey.uses};
  Schema& schema = dataset.schema;
  const LabelValues values = label_values(survey, index_of(ColumnUse::label), label.type);
  schema = infer_label(label.name, values, options.problem, source);
  const auto word = std::ranges::find_if_not(values.texts, table::internal::is_number);
  if (schema.problem == Problem::regression && word != values.texts.end() &&
      (label.type == ColumnType::text || label.type == ColumnType::date))
    throw no_number_in_label(about_column(source, label.name), *word);
  schema.reading = reading;
  if (!options.weight.empty()) schema.weight = reading.columns.at(index_of(ColumnUse::weight)).name;
  for (std::size_t index = 0; index < reading.columns.size(); ++index) {
    schema.columns.push_back(reading.columns[index].name);
    if (dataset.uses[index] == ColumnUse::feature)
      dataset.uses[index] =
          use_column(survey.columns[index], reading.columns[index], survey.rows, schema.features);
  }
  remark_on_uses(dataset, source);
  return dataset;
}

}  // namespace rt::learn
