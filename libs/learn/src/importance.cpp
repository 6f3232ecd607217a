#include "learn/random.hpp"

#include <rt/learn/importance.hpp>

#include <cstring>

namespace rt::learn {

std::vector<ColumnSpan> columns_of(const Schema& schema) {
  std::vector<ColumnSpan> columns;
  for (std::uint32_t index = 0; index < schema.features.size(); ++index) {
    if (index > 0 && schema.features[index].name == schema.features[index - 1].name) {
      ++columns.back().count;
    } else {
      columns.push_back({index});
    }
  }
  return columns;
}

std::vector<double> score_losses(std::span<const Bag> bags, double threshold, DatasetView data,
                                 const Shuffle& shuffle, int threads) {
  Random random(shuffle.seed);
  std::vector<std::uint32_t> rows = shuffle.rows;
  random.shuffle(rows);
  rows.resize(std::min<std::size_t>(rows.size(), shuffle.max_rows));
  std::vector<std::uint32_t> donors = rows;
  random.shuffle(donors);

  std::vector<std::byte> blob = select_rows(data, rows);
  const DatasetView sample(blob);
  const auto fill = [&](ColumnSpan column, const std::vector<std::uint32_t>& from) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::ptrdiff_t offset = std::as_bytes(sample.row(row).subspan(column.first)).data() - blob.data();
      std::memcpy(&blob[offset], &data.row(from[row])[column.first], column.count * sizeof(float));
    }
  };
  const Goal goal{shuffle.metric, sample.labels(), sample.weights()};
  const auto score_now = [&] { return score_at(goal, predict(bags, sample, threads), threshold); };
  const double intact = score_now();
  std::vector<double> losses;
  for (const ColumnSpan column : shuffle.columns) {
    if (std::size_t{column.first} + column.count > data.features())
      throw Error("the data has no such column");
    fill(column, donors);
    losses.push_back(higher_is_better(shuffle.metric) ? intact - score_now() : score_now() - intact);
    fill(column, rows);
  }
  return losses;
}

}  // namespace rt::learn
