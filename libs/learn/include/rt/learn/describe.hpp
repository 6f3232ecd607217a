// What each column of a table was taken for, so that a misreading shows before any training.
#pragma once

#include <rt/learn/dataset.hpp>

namespace rt::learn {

/// The enumerator's name.
std::string_view to_string(ColumnUse use);

struct ColumnSummary {
  std::string name;
  table::ColumnType type = table::ColumnType::number;
  ColumnUse use = ColumnUse::feature;
  std::size_t missing = 0;
  /// Of numbers, booleans and dates, as `Column::numbers` has them. Unset if there are none.
  std::optional<double> least{}, mean{}, greatest{};
  /// Of text and booleans: how many values there are, and the commonest few.
  std::size_t distinct = 0;
  std::vector<std::string> commonest{};
  /// The range or the commonest values, for people to read.
  std::string values{};
};

/// `uses` is a `Dataset`'s. Without it, every column is judged as a feature.
std::vector<ColumnSummary> summarize_columns(table::TableView table, std::span<const ColumnUse> uses = {});

/// The summaries as aligned lines, of which there are at most `max_columns` under the heading.
std::string describe_columns(table::TableView table, std::span<const ColumnUse> uses = {},
                             std::size_t max_columns = 60);

}  // namespace rt::learn
