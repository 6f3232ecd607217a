#include "dataset_blob.hpp"
#include "label.hpp"
#include "messages.hpp"
#include "weights_and_groups.hpp"

#include <table/cell_text.hpp>

#include <algorithm>
#include <unordered_map>

namespace rt::learn {
namespace {

using namespace internal;

/// Whether the training file had no header, which left its columns with the names c1 to cN.
bool has_numbered_columns(const Schema& schema) {
  for (std::size_t index = 0; index < schema.columns.size(); ++index) {
    if (schema.columns[index] != cat({"c", std::to_string(index + 1)})) return false;
  }
  return !schema.columns.empty();
}

/// Finds a schema's columns in a table.
class ColumnMatch {
 public:
  ColumnMatch(const Schema& schema, table::TableView table) : table_(table) {
    const bool names_help = !has_numbered_columns(schema) || table.find(schema.features.at(0).name);
    by_position_ = !table.has_header() || !names_help;
    if (!by_position_) {
      for (std::size_t index = 0; index < table.columns(); ++index)
        indices_[table.column(index).name()] = index;
      return;
    }
    const std::size_t all = schema.columns.size();
    if (table.columns() != all && table.columns() + 1 != all) {
      throw Error(cat({table.source(), " has ", counted(table.columns(), "column"),
                       ", which are matched by position for want of a header; it needs the training file's ",
                       std::to_string(all), ", or those without the label"}));
    }
    std::size_t index = 0;
    for (const std::string& name : schema.columns) {
      if (name != schema.label || table.columns() == all) indices_[name] = index++;
    }
  }

  bool by_position() const { return by_position_; }

  std::optional<table::Column> find(std::string_view name) const {
    if (const auto found = indices_.find(name); found != indices_.end()) return table_.column(found->second);
    const auto index = by_position_ ? std::nullopt : table_.find(name);
    return index ? std::optional(table_.column(*index)) : std::nullopt;
  }

  table::Column column(std::string_view name) const {
    if (const auto found = find(name)) return *found;
    if (!by_position_) return table_.column(table_.index_of(name));
    throw Error(cat({table_.source(), " has one column fewer than the training file, so it lacks the label ",
                     in_quotes(name), " and cannot be scored; add that column"}));
  }

 private:
  table::TableView table_;
  bool by_position_ = false;
  std::unordered_map<std::string_view, std::size_t> indices_;
};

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

std::vector<double> read_labels(const table::Column& column, std::string_view source, Dataset& dataset) {
  const Schema& schema = dataset.schema;
  const std::string about = about_column(source, column.name());
  Encoded labels = encode_label(schema, column, source);
  const std::size_t usable = labelled_rows(labels.cells).size();
  if (labels.unmatched > usable) {
    throw Error(cat(
        {about, "most labels, such as ", in_quotes(labels.unmatched_example), ", are not ",
         schema.classes.empty() ? "numbers" : cat({"among the training classes ", listed(schema.classes)}),
         "; write them as in the training file"}));
  }
  if (usable == 0) throw Error(cat({about, "no row has a label, so the file cannot be scored"}));
  remark_on_spelling(labels, schema.classes, column, about, dataset);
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

std::vector<double> read_feature(const Feature& feature, const table::Column& column, std::string_view source,
                                 Dataset& dataset) {
  const bool number = feature.type == FeatureType::number;
  const std::string about = about_column(source, column.name());
  Encoded encoded = number ? as_numbers(column) : as_categories(column, feature.categories);
  remark_on_spelling(encoded, feature.categories, column, about, dataset);
  if (encoded.unmatched > 0) {
    dataset.notices.push_back(
        cat({about, std::to_string(encoded.unmatched), " of ", counted(encoded.present, "value"),
             " taken as missing for being ", number ? "no number" : "unseen in training", ", such as ",
             in_quotes(encoded.unmatched_example),
             2 * encoded.unmatched > encoded.present ? "; check that this is the right column" : ""}));
  }
  return std::move(encoded.cells);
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
  if (labels == Labels::required) {
    label_cells = read_labels(match.column(schema.label), table.source(), dataset);
    rows = labelled_rows(label_cells);
    if (const auto weight = match.find(schema.weight)) {
      weights = read_weights(*weight, table.source(), rows, dataset.notices);
    } else if (!schema.weight.empty()) {
      dataset.notices.push_back(
          cat({table.source(), " has no column ", in_quotes(schema.weight), ", so its rows count alike"}));
    }
    dataset.unlabelled_rows = table.rows() - rows.size();
  }

  DatasetWriter writer(schema, rows, {label_cells, weights});
  for (std::size_t index = 0; index < schema.features.size(); ++index) {
    const Feature& feature = schema.features[index];
    writer.set_feature(index, read_feature(feature, match.column(feature.name), table.source(), dataset));
  }
  dataset.blob = std::move(writer).finish();
  return dataset;
}

}  // namespace rt::learn
