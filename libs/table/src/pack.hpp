#pragma once

#include "column_type.hpp"

namespace rt::table::internal {

/// Lays columns out as the blob that `TableView` reads, freeing each as it goes.
std::vector<std::byte> pack_table(std::vector<ColumnData> columns, std::size_t rows, bool has_header,
                                  const Context& context);

}  // namespace rt::table::internal
