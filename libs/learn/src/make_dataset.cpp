#include "dataset_blob.hpp"
#include "label.hpp"
#include "messages.hpp"

#include <algorithm>

namespace rt::learn {
namespace {

using namespace internal;
using Rows = std::span<const std::uint32_t>;

/// A missing cell counts as a value, since that a cell is missing can say something.
bool is_constant(const table::Column& column, Rows rows) {
  const std::uint32_t first = rows[0];
  return std::all_of(rows.begin(), rows.end(), [&](std::uint32_t row) {
    if (column.type() == table::ColumnType::text) return column.codes()[row] == column.codes()[first];
    return column.numbers()[row] == column.numbers()[first] ||
           (column.is_missing(row) && column.is_missing(first));
  });
}

/// Names and ids would only be learned by heart. A float also counts exactly no further than 2^24.
bool is_nearly_unique(const Feature& feature, Rows rows) {
  constexpr std::size_t max_categories = std::size_t{1} << 24;
  return 100 * feature.categories.size() > 99 * rows.size() || feature.categories.size() > max_categories;
}

/// Adds the features to the schema and returns the column of each.
std::vector<table::Column> choose_features(table::TableView table, const DatasetOptions& options, Rows rows,
                                           Dataset& dataset) {
  std::vector<bool> dropped(table.columns());
  dropped[table.index_of(options.label)] = true;
  for (const std::string& name : options.drop) dropped[table.index_of(name)] = true;

  std::vector<table::Column> sources;
  std::vector<std::string> constant;
  std::vector<std::string> unique;
  for (std::size_t index = 0; index < table.columns(); ++index) {
    const table::Column column = table.column(index);
    dataset.schema.columns.emplace_back(column.name());
    if (dropped[index]) continue;
    Feature feature{.name = std::string(column.name())};
    if (column.type() == table::ColumnType::text) {
      feature.type = FeatureType::category;
      feature.categories = levels_in(column, rows);
    }
    if (is_constant(column, rows)) {
      constant.push_back(feature.name);
    } else if (is_nearly_unique(feature, rows)) {
      unique.push_back(feature.name);
    } else {
      dataset.schema.features.push_back(std::move(feature));
      sources.push_back(column);
    }
  }
  const auto tell = [&](const std::vector<std::string>& names, std::string_view reason) {
    if (!names.empty())
      dataset.notices.push_back(cat({table.source(), ": not used, ", reason, ": ", listed(names)}));
  };
  tell(constant, "for having one value");
  tell(unique, "for having another text in nearly every row");
  if (sources.empty()) {
    throw Error(cat({table.source(),
                     " has no column to learn from: apart from the label, each is dropped, has one "
                     "value, or has another text in nearly every row"}));
  }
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
  Dataset dataset{.schema = infer_label(label, options.problem, table.source())};
  dataset.schema.reading = table.reading();
  const Encoded labels = encode_label(dataset.schema, label, table.source());
  const std::vector<std::uint32_t> rows = labelled_rows(labels.cells);
  if (labels.unmatched > 0 || rows.empty()) {
    throw Error(
        cat({about_label, "a regression needs numbers, but the label has ",
             in_quotes(labels.unmatched_example), "; pass that to --missing, or pass --problem multiclass"}));
  }
  dataset.unlabelled_rows = table.rows() - rows.size();
  if (dataset.unlabelled_rows > 0) {
    dataset.notices.push_back(
        cat({about_label, "left out ", counted(dataset.unlabelled_rows, "row"), " with no label"}));
  }

  const std::vector<table::Column> sources = choose_features(table, options, rows, dataset);
  DatasetWriter writer(dataset.schema, rows, labels.cells);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const Feature& feature = dataset.schema.features[index];
    if (feature.type == FeatureType::number) {
      writer.set_feature(index, sources[index].numbers());
    } else {
      writer.set_feature(index, as_categories(sources[index], feature.categories).cells);
    }
  }
  dataset.blob = std::move(writer).finish();
  remark_on_single_rows(dataset, about_label);
  return dataset;
}

}  // namespace rt::learn
