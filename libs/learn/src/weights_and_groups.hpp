// Two columns that say how to use a row, and are not learned from.
#pragma once

#include <rt/table/table.hpp>

namespace rt::learn::internal {

/// A weight for each row of the table. Takes those of weight 0 out of `rows`, and throws `Error` if one of
/// the others has none, or if no row is left of a whole table.
std::vector<float> read_weights(const table::Column& column, std::string_view source,
                                std::vector<std::uint32_t>& rows, std::vector<std::string>& notices,
                                bool is_part = false);

struct Groups {
  std::vector<std::uint32_t> of_row;
  std::size_t count = 0;
};

/// Numbers the groups of `rows` as they first appear. Throws `Error` unless there are two or more.
Groups read_groups(const table::Column& column, std::string_view source, std::span<const std::uint32_t> rows,
                   std::vector<std::string>& notices);

}  // namespace rt::learn::internal
