#include "encode.hpp"

#include "messages.hpp"

#include <table/cell_text.hpp>
#include <table/dates.hpp>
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

std::string boolean_key(std::string_view text) {
  const auto value = table::internal::parse_boolean(table::internal::loose_key(text));
  return !value ? "" : *value ? "1" : "0";
}

/// Only of a date that leaves no doubt about its order.
double settled_time(std::string_view text) {
  const auto date = table::internal::parse_date(text);
  if (!date || date->shape != table::internal::WrittenDate::Shape::settled) return no_value;
  return date->time(table::DateOrder::ymd).value_or(no_value);
}

std::string date_key(std::string_view text) {
  const double time = settled_time(text);
  return std::isnan(time) ? "" : number_text(time);
}

void count_cell(Encoded& encoded, const Column& column, std::size_t row) {
  ++encoded.present;
  if (std::isnan(encoded.cells[row]) && encoded.unmatched++ == 0)
    encoded.unmatched_example = column.text(row);
}

/// Gives each cell of a text column the value of its level.
template <class ValueOf>
void encode_levels(const Column& column, ValueOf value_of, Encoded& encoded) {
  std::vector<double> values(column.level_count());
  for (std::size_t level = 0; level < values.size(); ++level) values[level] = value_of(column.level(level));
  const std::span<const std::int32_t> codes = column.codes();
  encoded.cells.assign(codes.size(), no_value);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] == Column::missing_code) continue;
    encoded.cells[row] = values[codes[row]];
    if (std::isnan(encoded.cells[row]) && table::internal::is_missing_number(column.level(codes[row])))
      continue;
    count_cell(encoded, column, row);
  }
}

/// Gives each cell of any other column the value of its row.
template <class ValueOf>
void encode_rows(const Column& column, ValueOf value_of, Encoded& encoded) {
  const std::span<const double> numbers = column.numbers();
  encoded.cells.assign(numbers.size(), no_value);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (std::isnan(numbers[row])) continue;
    encoded.cells[row] = value_of(row, numbers[row]);
    count_cell(encoded, column, row);
  }
}

}  // namespace

Encoded as_numbers(const Column& column) {
  Encoded encoded;
  if (column.type() != ColumnType::text) {
    const bool is_date = column.type() == ColumnType::date;
    encode_rows(
        column, [&](std::size_t, double number) { return is_date ? no_value : number; }, encoded);
    return encoded;
  }
  table::internal::DecimalVotes votes;
  for (std::size_t level = 0; level < column.level_count(); ++level) votes.add(column.level(level));
  const char decimal = votes.winner().value_or(column.decimal().value_or('.'));
  const auto value_of = [&](std::string_view text) {
    const auto number = table::internal::parse_written_number(text, decimal);
    return number ? number->value : no_value;
  };
  encode_levels(column, value_of, encoded);
  return encoded;
}

Encoded as_booleans(const Column& column) {
  const auto of_text = [](std::string_view text) {
    const std::string key = boolean_key(text);
    return key.empty() ? no_value : key[0] - '0';
  };
  const auto of_number = [](std::size_t, double number) {
    return number == 0 || number == 1 ? number : no_value;
  };
  Encoded encoded;
  column.type() == ColumnType::text ? encode_levels(column, of_text, encoded)
                                    : encode_rows(column, of_number, encoded);
  return encoded;
}

Encoded as_dates(const Column& column) {
  Encoded encoded;
  const auto of_number = [&](std::size_t row, double number) {
    if (column.type() == ColumnType::date) return number;
    const std::optional<double> time = table::internal::time_of_number(number);
    if (time && encoded.loose_spelling.empty()) {
      encoded.loose_spelling = column.text(row);
      encoded.loose_category = table::internal::date_text(*time);
    }
    return time.value_or(no_value);
  };
  column.type() == ColumnType::text ? encode_levels(column, settled_time, encoded)
                                    : encode_rows(column, of_number, encoded);
  return encoded;
}

Encoded as_categories(const Column& column, std::span<const std::string> categories) {
  CategoryIndex exact(categories, exact_key);
  CategoryIndex numeric(categories, number_key);
  std::vector<CategoryIndex> loose{{categories, table::internal::loose_key}, {categories, date_key}};
  // Among three or more, Y and N are no more than letters.
  if (categories.size() == 2) loose.emplace_back(categories, boolean_key);
  Encoded encoded;
  const auto index_of = [&](std::string_view text) {
    double index = exact.find(text);
    if (std::isnan(index)) index = numeric.find(text);
    for (std::size_t way = 0; way < loose.size() && std::isnan(index); ++way) {
      index = loose[way].find(text);
      if (std::isnan(index)) continue;
      encoded.loose_spelling = text;
      encoded.loose_category = categories[static_cast<std::size_t>(index)];
    }
    return index;
  };
  std::unordered_map<double, double> known;
  const auto index_of_row = [&](std::size_t row, double number) {
    const auto [entry, is_new] = known.try_emplace(number);
    if (is_new) entry->second = index_of(column.text(row));
    return entry->second;
  };
  column.type() == ColumnType::text ? encode_levels(column, index_of, encoded)
                                    : encode_rows(column, index_of_row, encoded);
  return encoded;
}

std::vector<std::size_t> level_counts(const Column& column, std::span<const std::uint32_t> rows) {
  std::vector<std::size_t> counts(column.level_count());
  for (std::uint32_t row : rows) {
    if (const std::int32_t code = column.codes()[row]; code != Column::missing_code) ++counts[code];
  }
  return counts;
}

std::vector<std::string> levels_in(const Column& column, std::span<const std::uint32_t> rows,
                                   std::size_t least) {
  const std::vector<std::size_t> counts = level_counts(column, rows);
  std::vector<std::string> levels;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] >= least) levels.emplace_back(column.level(code));
  }
  std::sort(levels.begin(), levels.end());
  return levels;
}

}  // namespace rt::learn::internal
