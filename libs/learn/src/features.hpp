// What features a column gives, and their values.
#pragma once

#include "encode.hpp"

#include <rt/learn/dataset.hpp>

#include <array>

namespace rt::learn::internal {

inline constexpr std::array calendar_parts{FeatureType::year, FeatureType::month, FeatureType::day,
                                           FeatureType::weekday, FeatureType::hour};

/// Names and ids would only be learned by heart, also where only `values` of the `rows` have one.
bool are_nearly_unique(std::size_t categories, std::size_t values, std::size_t rows);

/// Among very many, a category with one row teaches nothing, and would only make the model larger.
std::size_t least_rows_of_category(std::size_t categories);

/// Whether anything can be learned from `rows` of the column: `feature`, `constant` or `unique`.
ColumnUse judge_column(const table::Column& column, std::span<const std::uint32_t> rows);

/// One feature, or for a date those of its parts that vary in `rows`.
std::vector<Feature> features_of(const table::Column& column, std::span<const std::uint32_t> rows);

/// The column as `feature` needs it. For a part of a date these are whole dates, for `part_of_dates`.
Encoded encode_column(const Feature& feature, const table::Column& column);

inline bool is_part_of_date(FeatureType type) { return type >= FeatureType::timestamp; }
double part_of_date(FeatureType part, double time);
std::vector<double> part_of_dates(FeatureType part, std::span<const double> times);

}  // namespace rt::learn::internal
