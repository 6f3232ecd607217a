#pragma once

#include <rt/learn/dataset.hpp>

namespace rt::learn::internal {

/// What the options make of each column. All others are features until they prove useless.
std::vector<ColumnUse> given_uses(table::TableView table, const DatasetOptions& options);

/// Adds notices of the columns that proved useless. Throws `Error` if none is left.
void remark_on_uses(Dataset& dataset, std::string_view source);

}  // namespace rt::learn::internal
