#include "dataset_blob.hpp"
#include "features.hpp"
#include "label.hpp"
#include "messages.hpp"
#include "uses.hpp"
#include "weights_and_groups.hpp"

#include <algorithm>
#include <cmath>

namespace rt::learn {
namespace {

using namespace internal;
using Rows = std::span<const std::uint32_t>;

/// Adds the features to the schema and returns the column of each.
std::vector<table::Column> choose_features(table::TableView table, Rows rows, Dataset& dataset) {
  std::vector<table::Column> sources;
  for (std::size_t index = 0; index < table.columns(); ++index) {
    const table::Column column = table.column(index);
    dataset.schema.columns.emplace_back(column.name());
    ColumnUse& use = dataset.uses[index];
    if (use != ColumnUse::feature) continue;
    use = judge_column(column, rows);
    if (use != ColumnUse::feature) continue;
    if (std::ranges::any_of(column.numbers(), [](double number) { return std::isinf(number); }))
      dataset.notices.push_back(about_column(table.source(), column.name()) + "infinity is taken as missing");
    for (Feature& feature : features_of(column, rows)) {
      dataset.schema.features.push_back(std::move(feature));
      sources.push_back(column);
    }
  }
  remark_on_uses(dataset, table.source());
  return sources;
}

void remark_on_single_rows(Dataset& dataset, std::string_view about) {
  const std::vector<std::string>& classes = dataset.schema.classes;
  if (classes.empty()) return;
  std::vector<std::size_t> counts(classes.size());
  for (double label : dataset.view().labels()) ++counts[static_cast<std::size_t>(label)];
  std::vector<std::string> single;
  for (std::size_t index = 0; index < classes.size(); ++index) {
    if (counts[index] == 1) single.push_back(classes[index]);
  }
  if (single.empty()) return;
  dataset.notices.push_back(cat({about, "a class with one row cannot be both learned and validated: ",
                                 listed(single), "; check the spelling, or add rows"}));
}

}  // namespace

Dataset make_dataset(table::TableView table, const DatasetOptions& options) {
  const table::Column label = table.column(table.index_of(options.label));
  const std::string about_label = about_column(table.source(), label.name());
  Dataset dataset{.uses = given_uses(table, options)};
  std::vector<std::uint32_t> rows = all_rows(table.rows());
  if (const auto empty = std::erase_if(rows, [&](std::uint32_t row) { return label.is_missing(row); }))
    dataset.notices.push_back(cat({about_label, "left out ", counted(empty, "row"), " with no label"}));
  const auto named = [&](const std::string& name) { return table.column(table.index_of(name)); };
  std::vector<float> weights;
  if (!options.weight.empty())
    weights = read_weights(named(options.weight), table.source(), rows, dataset.notices);

  dataset.schema = infer_label(label, rows, options.problem, table.source());
  dataset.schema.reading = table.reading();
  if (!weights.empty()) dataset.schema.weight = named(options.weight).name();
  const Encoded labels = encode_label(dataset.schema, label, table.source());
  std::erase_if(rows, [&](std::uint32_t row) { return std::isnan(labels.cells[row]); });
  if (dataset.schema.problem == Problem::regression && (labels.unmatched > 0 || rows.empty()))
    throw no_number_in_label(about_label, labels.unmatched_example);
  dataset.unlabelled_rows = table.rows() - rows.size();
  Groups groups;
  if (!options.group.empty())
    groups = read_groups(named(options.group), table.source(), rows, dataset.notices);

  const std::vector<table::Column> sources = choose_features(table, rows, dataset);
  DatasetWriter writer(dataset.schema, rows, {labels.cells, weights, groups.of_row, groups.count});
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const Feature& feature = dataset.schema.features[index];
    const table::Column& column = sources[index];
    if (feature.type == FeatureType::category) {
      writer.set_feature(index, as_categories(column, feature.categories).cells);
    } else if (is_part_of_date(feature.type)) {
      writer.set_feature(index, part_of_dates(feature.type, column.numbers()));
    } else {
      writer.set_feature(index, column.numbers());
    }
  }
  dataset.blob = std::move(writer).finish();
  remark_on_single_rows(dataset, about_label);
  return dataset;
}

}  // namespace rt::learn
