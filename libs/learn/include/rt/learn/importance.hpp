// A column matters as much as the score suffers when its values are dealt to other rows.
#pragma once

#include <rt/learn/ensemble.hpp>

#include <cstdint>
#include <vector>

namespace rt::learn {

/// The features that one column of the table became.
struct ColumnSpan {
  std::uint32_t first = 0;
  std::uint32_t count = 1;
};

std::vector<ColumnSpan> columns_of(const Schema& schema);

/// One shuffle of some columns, each by itself.
struct Shuffle {
  Metric metric = Metric::accuracy;
  /// Rows that the bags did not train on. The seed picks `max_rows` of them.
  std::vector<std::uint32_t> rows{};
  std::uint32_t max_rows = 2000;
  std::vector<ColumnSpan> columns{};
  std::uint64_t seed = 0;
};

/// How much worse the bags score for each of the shuffled columns. NaN where the rows cannot be scored.
std::vector<double> score_losses(std::span<const Bag> bags, double threshold, DatasetView data,
                                 const Shuffle& shuffle, int threads = 1);

}  // namespace rt::learn
