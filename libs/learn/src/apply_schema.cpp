#include "column_match.hpp"
#include "dataset_blob.hpp"
#include "features.hpp"
#include "label.hpp"
#include "messages.hpp"
#include "weights_and_groups.hpp"

#include <table/cell_text.hpp>

#include <algorithm>

namespace rt::learn {
namespace {

using namespace internal;

constexpr std::string_view warning_mark = "warning: ";

void remark_on_spelling(const Encoded& encoded, std::span<const std::string> categories,
                        const table::Column& column, std::string_view about, Dataset& dataset) {
  if (!encoded.loose_spelling.empty()) {
    dataset.notices.push_back(
        cat({about, "values are matched despite their spelling, as ", in_quotes(encoded.loose_spelling),
             " to ", in_quotes(encoded.loose_category)}));
  }
  const auto word = std::find_if(categories.begin(), categories.end(), table::internal::is_missing_word);
  if (word == categories.end() || encoded.present == encoded.cells.size()) return;
  for (std::size_t level = 0; level < column.level_count(); ++level) {
    if (column.level(level) == *word) return;
  }
  dataset.notices.push_back(cat({about, in_quotes(*word),
                                 " was a value in training, but would be missing here; "
                                 "pass this column to --text"}));
}

std::vector<double> read_labels(const table::Column& column, std::string_view source, bool is_part,
                                Dataset& dataset) {
  const Schema& schema = dataset.schema;
  const std::string about = about_column(source, column.name());
  Encoded labels = encode_label(schema, column, source);
  const std::size_t usable = labelled_rows(labels.cells).size();
  if (labels.unmatched > usable && !is_part) {
    throw Error(cat(
        {about, "most labels, such as ", in_quotes(labels.unmatched_example), ", are not ",
         schema.classes.empty() ? "numbers" : cat({"among the training classes ", listed(schema.classes)}),
         "; write them as in the training file"}));
  }
  if (usable == 0 && !is_part) throw Error(cat({about, "no row has a label, so the file cannot be scored"}));
  remark_on_spelling(labels, schema.classes, column, about, dataset);
  dataset.unknown_labels = labels.unmatched;
  dataset.unlabelled_rows = labels.cells.size() - usable;
  if (const std::size_t empty = dataset.unlabelled_rows - labels.unmatched) {
    dataset.notices.push_back(cat({about, "left out ", counted(empty, "row"), " with no label"}));
  }
  if (labels.unmatched > 0) {
    dataset.notices.push_back(
        cat({about, "left out ", counted(labels.unmatched, "row"),
             " with a label unknown to training, such as ", in_quotes(labels.unmatched_example)}));
  }
  return std::move(labels.cells);
}

std::string_view kind_of(FeatureType type) {
  if (type == FeatureType::category) return "unseen in training";
  return type == FeatureType::number ? "no number" : type == FeatureType::boolean ? "no boolean" : "no date";
}

std::vector<double> read_column(const Feature& feature, const table::Column& column, std::string_view source,
                                Dataset& dataset) {
  const std::string about = about_column(source, column.name());
  Encoded encoded = encode_column(feature, column);
  remark_on_spelling(encoded, feature.categories, column, about, dataset);
  if (encoded.unmatched > 0) {
    const bool most = 2 * encoded.unmatched > encoded.present;
    dataset.notices.push_back(
        cat({most ? warning_mark : "", about, std::to_string(encoded.unmatched), " of ",
             counted(encoded.present, "value"), " taken as missing for being ", kind_of(feature.type),
             ", such as ", in_quotes(encoded.unmatched_example),
             most ? "; check that this is the right column, written as in training" : ""}));
  }
  return std::move(encoded.cells);
}

void write_features(const ColumnMatch& match, std::string_view source, DatasetWriter& writer,
                    Dataset& dataset) {
  const std::vector<Feature>& features = dataset.schema.features;
  std::vector<double> cells;
  for (std::size_t index = 0; index < features.size(); ++index) {
    const Feature& feature = features[index];
    const bool is_date = is_part_of_date(feature.type);
    const bool is_read = is_date && index > 0 && features[index - 1].name == feature.name &&
                         is_part_of_date(features[index - 1].type);
    if (!is_read) cells = read_column(feature, match.column(feature.name), source, dataset);
    is_date ? writer.set_feature(index, part_of_dates(feature.type, cells))
            : writer.set_feature(index, cells);
  }
}

void remark_on_missing_words(table::TableView table, Dataset& dataset) {
  const std::vector<std::string> declared = table.reading().missing;
  std::vector<std::string> words = dataset.schema.reading.missing;
  std::erase_if(words, [&](const std::string& word) { return std::ranges::count(declared, word) > 0; });
  if (words.empty()) return;
  dataset.notices.push_back(cat({table.source(), ": missing in training, but a value here: ", listed(words),
                                 "; read the file with csv_options_for"}));
}

}  // namespace

std::string notice_line(std::string_view notice) {
  return cat({notice.starts_with(warning_mark) ? "" : "note: ", notice, "\n"});
}

table::CsvOptions csv_options_for(const Schema& schema, table::CsvOptions own) {
  // Naming a column again must not make it one that the file has to have.
  std::erase_if(own.text, [&](const std::string& name) {
    const std::vector<table::ColumnReading>& columns = schema.reading.columns;
    auto found = std::ranges::find(columns, name, &table::ColumnReading::name);
    if (found == columns.end()) {
      found = std::ranges::find_if(
          columns, [&](const auto& column) { return table::internal::same_letters(column.name, name); });
    }
    return found != columns.end() && found->verbatim;
  });
  own.keep_empty_rows = true;
  own.like = schema.reading;
  own.optional_column = schema.label;
  own.label = schema.label;
  return own;
}

Dataset apply_schema(const Schema& schema, table::TableView table, Labels labels) {
  if (schema.features.empty())
    throw Error("the schema has no features; take it from make_dataset or load_model");
  const ColumnMatch match(schema, table);
  Dataset dataset{.schema = schema};
  remark_on_missing_words(table, dataset);
  if (match.by_position()) {
    dataset.notices.push_back(
        cat({table.source(), ": columns are matched to the training file's by position"}));
  }

  std::vector<double> label_cells;
  std::vector<float> weights;
  std::vector<std::uint32_t> rows = all_rows(table.rows());
  if (labels != Labels::ignored) {
    const bool is_part = labels == Labels::of_part;
    label_cells = read_labels(match.column(schema.label), table.source(), is_part, dataset);
    rows = labelled_rows(label_cells);
    if (const auto weight = match.find(schema.weight)) {
      weights = read_weights(*weight, table.source(), rows, dataset.notices, is_part);
    } else if (!schema.weight.empty()) {
      dataset.notices.push_back(
          cat({table.source(), " has no column ", in_quotes(schema.weight), ", so its rows count alike"}));
    }
    dataset.unlabelled_rows = table.rows() - rows.size();
  }

  DatasetWriter writer(schema, rows, {label_cells, weights});
  write_features(match, table.source(), writer, dataset);
  dataset.blob = std::move(writer).finish();
  return dataset;
}

}  // namespace rt::learn
