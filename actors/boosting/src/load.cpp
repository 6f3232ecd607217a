/// Loading takes a few rounds of steps: find the files, read each, agree on the columns, survey them, and
/// encode. Only summaries come back from each round.

#include <algorithm>
#include <filesystem>

#include "parts.hpp"

namespace rt::boosting {
namespace {

class Loader {
 public:
  Loader(const detail::Search& search, const table::CsvOptions& csv, std::vector<File>& first_found)
      : files_(find_same_files(search, sites_, first_found)) {
    matrix_.search = search;
    std::optional<table::Opening> opening = find_opening(files_, csv, sites_);
    if (!opening) throw std::runtime_error(name_of(search) + " is empty; export the table again");
    options_ = {std::move(*opening), csv};
    read();
    if (read_.empty())
      throw std::runtime_error(name_of(search) +
                               " has a header but no rows; pass --no-header if that line is a row");
  }

  Matrix as_training(const learn::DatasetOptions& options) && {
    const table::Reading reading = agree_on_columns();
    const learn::Dataset outline = infer_schema(survey_files(read_, reading, options, sites_), reading,
                                                options, name_of(matrix_.search));
    matrix_.schema = outline.schema;
    encode();
    // These compare a table with the training table, which this is.
    notices_.remove({"to the training file's by position"});
    notices_.remove({"unseen in training"});
    notices_.add(outline.notices);
    return finish();
  }

  Matrix like(const learn::Schema& schema, learn::Labels labels) && {
    if (widen(compare())) read();
    matrix_.schema = schema;
    matrix_.labels = labels;
    if (const size_t unknown_labels = encode(); unknown_labels > matrix_.rows) {
      throw std::runtime_error(name_of(matrix_.search) + ": most labels in \"" + schema.label +
                               "\" are unknown to training; write them as in the training table");
    }
    if (matrix_.rows == 0)
      throw std::runtime_error(name_of(matrix_.search) +
                               ": no row has a label, so the table cannot be scored");
    return finish();
  }

 private:
  void read() {
    read_.clear();
    matrix_.reading = rt::put(options_);
    read_ = read_files(files_, matrix_.reading, sites_);
  }

  table::Agreement compare() const {
    std::vector<table::Impression> impressions;
    impressions.reserve(read_.size());
    for (const ReadFile& file : read_) impressions.push_back(file.impression);
    return table::compare_parts(impressions);
  }

  /// Whether some part took a blank last column for none, and must be read again.
  bool widen(const table::Agreement& agreement) {
    options_.least_columns = agreement.reading.columns.size();
    return std::ranges::any_of(read_, [&](const ReadFile& file) {
      return file.impression.has_values.size() < options_.least_columns;
    });
  }

  table::Reading agree_on_columns() {
    table::Agreement agreement = compare();
    const bool is_disputed = !agreement.disputed.empty();
    if (is_disputed) options_.csv.like = agreement.reading;
    if (widen(agreement) || is_disputed) read();
    if (!is_disputed) return agreement.reading;

    notices_.add(settle(agreement, sample_files(read_, agreement, sites_), options_.csv));
    if (std::exchange(options_.csv.like, agreement.reading) != agreement.reading) read();
    return agreement.reading;
  }

  /// Returns how many labels the schema does not know.
  size_t encode() {
    for (const ReadFile& read : read_) notices_.add(read.notices, read.file.name);
    // What one part made of a column has been overruled.
    for (const table::ColumnReading& column : matrix_.schema.reading.columns) {
      if (column.type != table::ColumnType::text)
        notices_.remove({"column \"" + column.name + "\":", "is read as text"});
    }
    size_t unknown_labels = 0;
    for (EncodedFile& file : encode_files(std::move(read_), matrix_, sites_)) {
      notices_.add(file.notices, file.part.file);
      unknown_labels += file.unknown_labels;
      matrix_.rows += file.part.rows;
      if (file.part.rows > 0) matrix_.parts.push_back(std::move(file.part));
    }
    return unknown_labels;
  }

  Matrix finish() {
    matrix_.notices = notices_.sentences();
    return std::move(matrix_);
  }

  Sites sites_;
  std::vector<File> files_;
  table::PartOptions options_;
  std::vector<ReadFile> read_;
  Notices notices_;
  Matrix matrix_;
};

Matrix lead_load(const detail::Search& search, const LoadOptions& options) {
  table::CsvOptions csv = options.csv;
  csv.label = options.label;
  std::vector<File> first_found;
  return despite_losses([&](bool) {
    return Loader(search, csv, first_found)
        .as_training({options.label, options.problem, options.drop, options.weight});
  });
}

Matrix lead_load_like(const Matrix& training, detail::Search search, learn::Labels labels,
                      const table::CsvOptions& csv) {
  search.for_gpus = training.search.for_gpus;
  std::vector<File> first_found;
  return despite_losses([&](bool) {
    return Loader(search, csv_options_for(training.schema, csv), first_found).like(training.schema, labels);
  });
}

detail::Search search_for(const Paths& paths, bool for_gpus) {
  if (paths.patterns.empty()) throw InvalidArgument("a matrix needs at least one path to load");
  return {paths.patterns, std::filesystem::current_path(), for_gpus};
}

}  // namespace

Ref<Matrix> load(const Paths& paths, const LoadOptions& options) {
  return leader("boosting::load").remote<lead_load>(search_for(paths, options.for_gpus), options);
}

Ref<Matrix> load_like(const Input<Matrix>& training, const Paths& paths, learn::Labels labels,
                      const table::CsvOptions& csv) {
  return leader("boosting::load_like")
      .remote<lead_load_like>(training.ref, search_for(paths, false), labels, csv);
}

Ref<Matrix> load_like(const learn::Schema& schema, const Paths& paths, learn::Labels labels,
                      const table::CsvOptions& csv) {
  return load_like(Matrix{schema}, paths, labels, csv);
}

}  // namespace rt::boosting
