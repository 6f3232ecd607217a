#include "encode.hpp"

#include "messages.hpp"

#include <table/cell_text.hpp>
#include <table/numbers.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

namespace rt::learn::internal {
namespace {

using table::Column;
using table::ColumnType;

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// Finds categories by a key that several of them may share; such a key finds none.
class CategoryIndex {
 public:
  using KeyOf = std::string (*)(std::string_view);

  CategoryIndex(std::span<const std::string> categories, KeyOf key_of)
      : categories_(categories), key_of_(key_of) {}

  double find(std::string_view text) {
    // Most tables match exactly, so the looser indices are seldom built.
    for (; indexed_ < categories_.size(); ++indexed_) {
      const auto [entry, is_new] = indices_.emplace(key_of_(categories_[indexed_]), indexed_);
      if (!is_new) entry->second = no_value;
    }
    const std::string key = key_of_(text);
    const auto found = indices_.find(key);
    return key.empty() || found == indices_.end() ? no_value : found->second;
  }

 private:
  std::span<const std::string> categories_;
  KeyOf key_of_;
  std::size_t indexed_ = 0;
  std::unordered_map<std::string, double> indices_;
};

std::string exact_key(std::string_view text) { return std::string(text); }

std::string number_key(std::string_view text) {
  auto number = table::internal::parse_written_number(text, '.');
  if (!number) number = table::internal::parse_written_number(text, ',');
  return number && number->unit.empty() ? number_text(number->value) : std::string();
}

void count_cell(Encoded& encoded, const Column& column, std::size_t row) {
  ++encoded.present;
  if (std::isnan(encoded.cells[row]) && encoded.unmatched++ == 0)
    encoded.unmatched_example = column.text(row);
}

/// Gives each cell of a text column the value of its level.
void spread(const Column& column, std::span<const double> level_values, Encoded& encoded) {
  const std::span<const std::int32_t> codes = column.codes();
  encoded.cells.assign(codes.size(), no_value);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] == Column::missing_code) continue;
    encoded.cells[row] = level_values[codes[row]];
    if (std::isnan(encoded.cells[row]) && table::internal::is_missing_number(column.level(codes[row])))
      continue;
    count_cell(encoded, column, row);
  }
}

}  // namespace

Encoded as_numbers(const Column& column) {
  Encoded encoded{.cells = {column.numbers().begin(), column.numbers().end()}};
  if (column.type() == ColumnType::number) return encoded;
  table::internal::DecimalVotes votes;
  for (std::size_t level = 0; level < column.level_count(); ++level) votes.add(column.level(level));
  const char decimal = votes.winner().value_or(column.decimal().value_or('.'));
  std::vector<double> values(column.level_count());
  for (std::size_t level = 0; level < values.size(); ++level) {
    const auto number = table::internal::parse_written_number(column.level(level), decimal);
    values[level] = number ? number->value : no_value;
  }
  spread(column, values, encoded);
  return encoded;
}

Encoded as_categories(const Column& column, std::span<const std::string> categories) {
  CategoryIndex exact(categories, exact_key);
  CategoryIndex loose(categories, table::internal::loose_key);
  CategoryIndex numeric(categories, number_key);
  Encoded encoded;
  const auto index_of = [&](std::string_view text) {
    double index = exact.find(text);
    if (!std::isnan(index)) return index;
    index = loose.find(text);
    if (std::isnan(index)) return numeric.find(text);
    encoded.loose_spelling = text;
    encoded.loose_category = categories[static_cast<std::size_t>(index)];
    return index;
  };

  if (column.type() == ColumnType::text) {
    std::vector<double> indices(column.level_count());
    for (std::size_t level = 0; level < indices.size(); ++level)
      indices[level] = index_of(column.level(level));
    spread(column, indices, encoded);
    return encoded;
  }
  encoded.cells.assign(column.numbers().size(), no_value);
  for (std::size_t row = 0; row < encoded.cells.size(); ++row) {
    if (column.is_missing(row)) continue;
    encoded.cells[row] = index_of(column.text(row));
    count_cell(encoded, column, row);
  }
  return encoded;
}

std::vector<std::string> levels_in(const Column& column, std::span<const std::uint32_t> rows) {
  std::vector<bool> seen(column.level_count());
  std::vector<std::string> levels;
  for (std::uint32_t row : rows) {
    const std::int32_t code = column.codes()[row];
    if (code == Column::missing_code || seen[code]) continue;
    seen[code] = true;
    levels.emplace_back(column.level(code));
  }
  std::sort(levels.begin(), levels.end());
  return levels;
}

}  // namespace rt::learn::internal
