#include "weights_and_groups.hpp"

#include "label.hpp"
#include "messages.hpp"

#include <cmath>
#include <unordered_map>

namespace rt::learn::internal {

std::vector<float> read_weights(const table::Column& column, std::string_view source,
                                std::vector<std::uint32_t>& rows, std::vector<std::string>& notices,
                                bool is_part) {
  // Learners add weights up in floats.
  constexpr double max_weight = 1e20;
  const std::string about = about_column(source, column.name());
  const std::vector<double> cells = as_numbers(column).cells;
  std::vector<float> weights(cells.size());
  for (std::uint32_t row : rows) {
    if (std::isnan(cells[row]) || cells[row] < 0 || cells[row] > max_weight) {
      throw Error(cat({about, "the weight of row ", std::to_string(row + 1), " is ",
                       column.is_missing(row) ? "missing" : in_quotes(column.text(row)),
                       "; give each row a number from 0 to 1e20, or check --weight"}));
    }
    weights[row] = static_cast<float>(cells[row]);
  }
  if (const auto weightless = std::erase_if(rows, [&](std::uint32_t row) { return weights[row] == 0; })) {
    if (rows.empty() && !is_part) throw Error(cat({about, "every weight is 0; check --weight"}));
    notices.push_back(cat({about, "left out ", counted(weightless, "row"), " of weight 0"}));
  }
  return weights;
}

Groups read_groups(const table::Column& column, std::string_view source, std::span<const std::uint32_t> rows,
                   std::vector<std::string>& notices) {
  const std::string about = about_column(source, column.name());
  const bool is_text = column.type() == table::ColumnType::text;
  Groups groups{.of_row =
                    std::vector<std::uint32_t>(is_text ? column.codes().size() : column.numbers().size())};
  std::unordered_map<double, std::uint32_t> numbers;
  std::size_t loners = 0;
  for (std::uint32_t row : rows) {
    if (column.is_missing(row)) {
      ++loners;
      groups.of_row[row] = groups.count++;
      continue;
    }
    const auto [entry, is_new] =
        numbers.try_emplace(is_text ? column.codes()[row] : column.numbers()[row], groups.count);
    if (is_new) ++groups.count;
    groups.of_row[row] = entry->second;
  }
  if (groups.count < 2)
    throw Error(cat({about, "all rows are in one group, so none can be held out; check --group"}));
  if (loners > 0)
    notices.push_back(cat({about, counted(loners, "row"), " with no group, each taken as its own"}));
  return groups;
}

}  // namespace rt::learn::internal
