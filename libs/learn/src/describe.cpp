#include "dataset_blob.hpp"
#include "features.hpp"
#include "messages.hpp"

#include <rt/learn/describe.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace rt::learn {
namespace {

using table::ColumnType;
using table::internal::shortened;
using namespace std::string_view_literals;

// Both are in the order of the enumerators.
constexpr std::array use_names{"feature"sv, "label"sv,    "weight"sv, "group"sv,
                               "dropped"sv, "constant"sv, "unique"sv};
constexpr std::array use_phrases{"feature"sv,
                                 "label"sv,
                                 "weight"sv,
                                 "group"sv,
                                 "dropped"sv,
                                 "none (one value)"sv,
                                 "none (nearly unique)"sv};

void add_range(const table::Column& column, ColumnSummary& summary) {
  long double sum = 0;
  for (double number : column.numbers()) {
    if (std::isnan(number)) {
      ++summary.missing;
      continue;
    }
    summary.least = std::min(summary.least.value_or(number), number);
    summary.greatest = std::max(summary.greatest.value_or(number), number);
    sum += number;
  }
  if (!summary.least) return;
  summary.mean = static_cast<double>(sum / (column.numbers().size() - summary.missing));
  summary.values = cat({column.text_of(*summary.least), " to ", column.text_of(*summary.greatest)});
}

void add_levels(const table::Column& column, ColumnSummary& summary) {
  constexpr std::size_t max_shown = 3;
  std::vector<std::size_t> counts(column.level_count());
  for (std::int32_t code : column.codes())
    ++(code == table::Column::missing_code ? summary.missing : counts[code]);
  for (double number : column.numbers()) {
    if (!std::isnan(number)) ++counts[static_cast<std::size_t>(number)];
  }
  std::vector<std::uint32_t> order = internal::all_rows(counts.size());
  const std::size_t shown = std::min(order.size(), max_shown);
  std::partial_sort(order.begin(), order.begin() + shown, order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return counts[a] != counts[b] ? counts[a] > counts[b] : column.level(a) < column.level(b);
  });
  for (std::size_t i = 0; i < shown; ++i) summary.commonest.emplace_back(column.level(order[i]));
  summary.distinct = counts.size();
  summary.values = listed(summary.commonest);
  if (counts.size() > shown) summary.values += cat({" and ", std::to_string(counts.size() - shown), " more"});
}

std::vector<ColumnSummary> summarize_first(table::TableView table, std::span<const ColumnUse> uses,
                                           std::size_t count) {
  if (!uses.empty() && uses.size() != table.columns()) throw Error("these uses are those of another table");
  const std::vector<std::uint32_t> rows = internal::all_rows(uses.empty() ? table.rows() : 0);
  std::vector<ColumnSummary> summaries;
  for (std::size_t index = 0; index < std::min(count, table.columns()); ++index) {
    const table::Column column = table.column(index);
    ColumnSummary summary{std::string(column.name()), column.type(),
                          uses.empty() ? internal::judge_column(column, rows) : uses[index]};
    add_range(column, summary);
    if (column.type() == ColumnType::text || column.type() == ColumnType::boolean)
      add_levels(column, summary);
    summaries.push_back(std::move(summary));
  }
  return summaries;
}

std::size_t characters(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string_view to_string(ColumnUse use) { return use_names.at(static_cast<std::size_t>(use)); }

std::vector<ColumnSummary> summarize_columns(table::TableView table, std::span<const ColumnUse> uses) {
  return summarize_first(table, uses, table.columns());
}

std::string describe_columns(table::TableView table, std::span<const ColumnUse> uses,
                             std::size_t max_columns) {
  using Cells = std::array<std::string, 5>;
  std::vector<Cells> lines{{"COLUMN", "TYPE", "USE", "MISSING", "VALUES"}};
  for (const ColumnSummary& column : summarize_first(table, uses, max_columns)) {
    lines.push_back({shortened(column.name), std::string(to_string(column.type)),
                     std::string(use_phrases.at(static_cast<std::size_t>(column.use))),
                     std::to_string(column.missing), column.values.empty() ? "-" : column.values});
  }
  std::array<std::size_t, 4> widths{};
  for (const Cells& line : lines) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], characters(line[i]));
  }
  std::string text;
  for (const Cells& line : lines) {
    for (std::size_t i = 0; i < widths.size(); ++i)
      text.append(line[i]).append(widths[i] + 2 - characters(line[i]), ' ');
    text.append(line.back()).append("\n");
  }
  if (table.columns() > max_columns)
    text +=
        cat({"and ", counted(table.columns() - max_columns, "more column"), ", which `rt inspect` lists\n"});
  return text;
}

}  // namespace rt::learn
