// A table in many parts needs one schema, so that a category has the same code in each. Every part is
// surveyed where it lies, and the schema is inferred from the sum, by the rules of `make_dataset`.
#pragma once

#include <rt/learn/dataset.hpp>

#include <map>
#include <set>

namespace rt::learn {

/// A part with more distinct values in a text column than this names only those that it has twice.
inline constexpr std::size_t max_surveyed_levels = 100'000;

struct ColumnSurvey {
  std::size_t missing = 0;
  /// Of a text column: the rows of each value, and how many more values went unnamed.
  std::map<std::string, std::size_t> levels{};
  std::size_t unnamed_levels = 0;
  /// Of any other: up to two of its values, and then for a date the same of its year, month and so on.
  std::vector<std::set<double>> values{};
};

/// What the labelled rows of some parts hold.
struct Survey {
  std::size_t rows = 0;
  std::vector<ColumnUse> uses{};
  std::vector<ColumnSurvey> columns{};
  /// Unless the label is text: its values as first spelled, until there are too many to be classes.
  std::map<double, std::string> labels{};
  bool are_labels_whole = true;

  /// Adds the next part's.
  void add(Survey part);
};

/// `reading` is what the parts have agreed on. `options.group` is not supported.
Survey survey_part(table::TableView part, const table::Reading& reading, const DatasetOptions& options);

/// A dataset with no blob. Encode each part with its schema and `Labels::of_part`.
Dataset infer_schema(const Survey& survey, const table::Reading& reading, const DatasetOptions& options,
                     std::string_view source);

}  // namespace rt::learn
