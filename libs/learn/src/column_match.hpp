#pragma once

#include <rt/learn/schema.hpp>

#include <unordered_map>

namespace rt::learn::internal {

/// Finds a schema's columns in a table: by name, or by position where either has no header.
class ColumnMatch {
 public:
  /// Both must outlive it. Throws `Error` if positions are needed and the table has another width.
  ColumnMatch(const Schema& schema, table::TableView table);

  bool by_position() const { return by_position_; }
  std::optional<table::Column> find(std::string_view name) const;

  /// Throws an `Error` that names the column if the table lacks it.
  table::Column column(std::string_view name) const;

 private:
  void match_names(const Schema& schema);
  void match_positions(const Schema& schema);

  table::TableView table_;
  bool by_position_ = false;
  std::unordered_map<std::string_view, std::size_t> indices_;
};

}  // namespace rt::learn::internal
