// A table's numbers are standardised, with a missing one at the mean, and each category gets an input of its
// own.
#include <cmath>
#include <utility>

#include "base/failure.hpp"
#include "reading.hpp"

namespace rt::federated {
namespace {

/// Further categories share the last input.
constexpr size_t max_categories = 256;

std::pair<float, float> mean_and_scale(learn::DatasetView data, size_t feature) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (size_t row = 0; row < data.rows(); ++row) {
    const double value = data.row(row)[feature];
    if (std::isnan(value)) continue;
    const double before = std::exchange(mean, mean + (value - mean) / ++count);
    squares += (value - before) * (value - mean);
  }
  return {static_cast<float>(mean), squares > 0 ? static_cast<float>(std::sqrt(count / squares)) : 0};
}

learn::Dataset read_dataset(const std::string& path, Reading& reading) {
  if (reading.table) {
    const table::Table table =
        table::read_csv(path, learn::csv_options_for(reading.table->schema, reading.sources.csv));
    return learn::apply_schema(reading.table->schema, table.view(), learn::Labels::required);
  }
  const table::Table table = table::read_csv(path, reading.sources.csv);
  const table::TableView view = table.view();
  const std::string label = reading.sources.label.empty()
                                ? std::string(view.column(view.columns() - 1).name())
                                : reading.sources.label;
  if (reading.sources.label.empty())
    reading.notices.push_back("the label is the last column, `" + label + "`; --label names another");
  if (label == reading.sources.split.column)
    throw Failure("`" + label + "` is the label, so it cannot also name the clients");
  learn::Dataset data = learn::make_dataset(view, {.label = label, .group = reading.sources.split.column});
  if (data.schema.problem == learn::Problem::regression)
    throw Failure("its label `" + label + "` is a quantity, and a simulation predicts classes");
  reading.table = {data.schema};
  for (size_t feature = 0; feature < data.view().features(); ++feature)
    reading.table->mean_and_scale.push_back(mean_and_scale(data.view(), feature));
  return data;
}

}  // namespace

Rows read_csv(const std::string& path, Reading& reading) {
  const learn::Dataset dataset = read_dataset(path, reading);
  reading.notices.insert(reading.notices.end(), dataset.notices.begin(), dataset.notices.end());
  const learn::DatasetView data = dataset.view();
  Rows rows{.owners = {data.groups().begin(), data.groups().end()}};
  for (size_t row = 0; row < data.rows(); ++row) {
    for (size_t feature = 0; feature < data.features(); ++feature) {
      const float value = data.row(row)[feature];
      const size_t inputs = std::min(data.category_count(feature), max_categories);
      const size_t first = rows.numbers.size();
      rows.numbers.resize(first + std::max<size_t>(inputs, 1));
      if (std::isnan(value)) continue;
      const auto [mean, scale] = reading.table->mean_and_scale[feature];
      inputs == 0 ? rows.numbers[first] = (value - mean) * scale
                  : rows.numbers[first + std::min(static_cast<size_t>(value), inputs - 1)] = 1;
    }
    if (row == 0) rows.shape = {std::ssize(rows.numbers)};
    rows.labels.push_back(
        reading.labels.of(dataset.schema.classes.at(static_cast<size_t>(data.labels()[row]))));
  }
  return rows;
}

}  // namespace rt::federated
