#include "learners/trees/keys.hpp"

#include <algorithm>
#include <cmath>

namespace rt::learn::learners {
namespace {

using Kind = KeyColumn::Kind;
using Test = Condition::Test;

/// Among categories, a missing value is one more.
constexpr float missing_category = -1;

Kind kind_of(const Condition& condition) {
  if (condition.test != Test::above) return Kind::categories;
  return condition.missing_goes_right ? Kind::missing_high : Kind::missing_low;
}

template <class Visit>
void for_each_value(const Condition& condition, Visit visit) {
  if (condition.test == Test::above) return visit(condition.threshold);
  if (condition.missing_goes_right == (condition.test == Test::among)) visit(missing_category);
  for (std::uint32_t category : condition.categories) visit(static_cast<float>(category));
}

std::uint32_t key_of(const KeyColumn& column, float value) {
  const std::size_t count = column.values.size();
  if (std::isnan(value)) {
    if (column.kind != Kind::categories) return column.kind == Kind::missing_low ? 0 : count;
    value = missing_category;
  }
  const std::uint32_t under = count_under(column.values, value);
  if (column.kind != Kind::categories) return under;
  return under < count && column.values[under] == value ? under : count;
}

}  // namespace

KeyPlan::KeyPlan(std::span<const Condition> conditions) : tests(conditions.size()) {
  std::map<std::pair<std::uint32_t, Kind>, std::uint32_t> column_of;
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    const Condition& condition = conditions[i];
    const auto [entry, is_new] =
        column_of.try_emplace({condition.feature, kind_of(condition)}, columns.size());
    if (is_new) columns.push_back({condition.feature, kind_of(condition)});
    tests[i].column = entry->second;
    for_each_value(condition, [&](float value) { columns[tests[i].column].values.push_back(value); });
  }
  for (KeyColumn& column : columns) {
    std::sort(column.values.begin(), column.values.end());
    column.values.erase(std::unique(column.values.begin(), column.values.end()), column.values.end());
  }
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    KeyTest& test = tests[i];
    const std::vector<float>& values = columns[test.column].values;
    if (conditions[i].test == Test::above) {
      test.first_right = count_under(values, conditions[i].threshold) + 1;
      continue;
    }
    for_each_value(conditions[i], [&](float value) { test.members.push_back(count_under(values, value)); });
    std::sort(test.members.begin(), test.members.end());
    test.inverted = conditions[i].test == Test::not_among;
  }
}

std::vector<std::uint32_t> KeyPlan::keys_of(DatasetView data, Rows rows) const {
  std::vector<std::uint32_t> keys(columns.size() * rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::span<const float> row = data.row(rows[i]);
    for (std::size_t c = 0; c < columns.size(); ++c) {
      keys[c * rows.size() + i] = key_of(columns[c], row[columns[c].feature]);
    }
  }
  return keys;
}

}  // namespace rt::learn::learners
