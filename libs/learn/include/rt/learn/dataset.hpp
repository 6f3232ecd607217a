// The encoded rows that learners train on. Like a table, a dataset is one block of bytes with no pointers
// in it, so every fold on a node reads the same copy.
#pragma once

#include <rt/learn/schema.hpp>
#include <rt/table/csv.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rt::learn {

/// Reads a dataset's blob in place. It is cheap to make and to copy, and the blob must outlive it.
class DatasetView {
 public:
  /// Throws `Error` unless `blob` is a whole dataset at an address that is a multiple of 8.
  explicit DatasetView(std::span<const std::byte> blob);

  std::size_t rows() const { return rows_; }
  std::size_t features() const { return category_counts_.size(); }
  Problem problem() const { return problem_; }

  /// How many numbers predict one row: a probability for each class, or the one value of a regression.
  std::size_t outputs() const { return outputs_; }

  /// How many categories a feature has; 0 for a number.
  std::size_t category_count(std::size_t feature) const { return category_counts_[feature]; }

  /// A row's features: numbers, and indices of categories. NaN is a missing value or an unseen category.
  std::span<const float> row(std::size_t index) const {
    return values_.subspan(index * features(), features());
  }

  /// Each row's class index or regression target. Empty after `Labels::ignored`.
  std::span<const double> labels() const { return labels_; }

  /// Each row's weight, which is above 0. Empty when all rows weigh the same.
  std::span<const float> weights() const { return weights_; }

  /// Each row's group, which is below `group_count`. Empty when the rows have no groups.
  std::span<const std::uint32_t> groups() const { return groups_; }
  std::size_t group_count() const { return group_count_; }

 private:
  std::size_t rows_ = 0;
  std::size_t outputs_ = 0;
  Problem problem_ = Problem::regression;
  std::span<const std::uint32_t> category_counts_;
  std::span<const float> values_;
  std::span<const double> labels_;
  std::span<const float> weights_;
  std::span<const std::uint32_t> groups_;
  std::size_t group_count_ = 0;
};

/// The blob of `data` with `columns` more number features. `values` has those of one row after another.
std::vector<std::byte> append_columns(DatasetView data, std::span<const float> values, std::size_t columns);

/// The blob of those rows of `data`, in that order. Groups keep their numbers.
std::vector<std::byte> select_rows(DatasetView data, std::span<const std::uint32_t> rows);

/// What became of a column of the training table.
enum class ColumnUse : std::uint8_t { feature, label, weight, group, dropped, constant, unique };

/// A dataset that owns its bytes.
struct Dataset {
  Schema schema;
  std::vector<std::byte> blob;
  /// Rows of the table that were left out for want of a usable label, or of any weight.
  std::size_t unlabelled_rows = 0;
  /// What was left out or matched loosely, a sentence each. Show them to the user.
  std::vector<std::string> notices{};
  /// An entry for each column of the table. Only `make_dataset` sets it.
  std::vector<ColumnUse> uses{};
  /// Of `unlabelled_rows`, those whose label the schema does not know. Only `apply_schema` sets it.
  std::size_t unknown_labels = 0;

  DatasetView view() const& { return DatasetView(blob); }
  DatasetView view() const&& = delete;
};

/// A notice as a line to print. It starts with "note: ", or with "warning: " if results are likely to be
/// wrong.
std::string notice_line(std::string_view notice);

/// What to learn from a table.
struct DatasetOptions {
  std::string label;
  /// Inferred from the label's values when unset. Messages call it `--problem`.
  std::optional<Problem> problem{};
  /// Columns that are not to be features.
  std::vector<std::string> drop{};
  /// A column of row weights. Rows of weight 0 are left out.
  std::string weight{};
  /// A column whose equal values mark rows that belong in one fold.
  std::string group{};
};

/// Infers a schema from a training table and encodes the rows that have a label.
Dataset make_dataset(table::TableView table, const DatasetOptions& options);

/// The options with which to read a file for `apply_schema`: its cells mean what the training table's did,
/// and rows with no values are kept. `own` adds to that, or overrides it.
table::CsvOptions csv_options_for(const Schema& schema, table::CsvOptions own = {});

/// What `apply_schema` does about the label column.
enum class Labels : std::uint8_t {
  required,  ///< For scoring: the column must be there, and rows without a known label are left out.
  ignored,   ///< For predicting: the column may be absent, and every row is kept.
  of_part,   ///< As `required`, for one part of a table, which may have no row with a known label.
};

/// Encodes another table like the training table. Columns match by name, or by position without a header.
Dataset apply_schema(const Schema& schema, table::TableView table, Labels labels);

}  // namespace rt::learn
