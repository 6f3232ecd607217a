// What features a column gives, and their values.
#pragma once

#include "encode.hpp"

#include <rt/learn/dataset.hpp>

namespace rt::learn::internal {

/// Whether anything can be learned from `rows` of the column: `feature`, `constant` or `unique`.
ColumnUse judge_column(const table::Column& column, std::span<const std::uint32_t> rows);

/// One feature, or for a date those of its parts that vary in `rows`.
std::vector<Feature> features_of(const table::Column& column, std::span<const std::uint32_t> rows);

/// The column as `feature` needs it. For a part of a date these are whole dates, for `part_of_dates`.
Encoded encode_column(const Feature& feature, const table::Column& column);

inline bool is_part_of_date(FeatureType type) { return type >= FeatureType::timestamp; }
std::vector<double> part_of_dates(FeatureType part, std::span<const double> times);

}  // namespace rt::learn::internal
