#include "column_match.hpp"

#include "messages.hpp"

#include <table/names.hpp>

namespace rt::learn::internal {
namespace {

/// Whether the training file had no header, which left its columns with the names c1 to cN.
bool has_numbered_columns(const Schema& schema) {
  for (std::size_t index = 0; index < schema.columns.size(); ++index) {
    if (schema.columns[index] != cat({"c", std::to_string(index + 1)})) return false;
  }
  return !schema.columns.empty();
}

}  // namespace

ColumnMatch::ColumnMatch(const Schema& schema, table::TableView table) : table_(table) {
  const bool names_help = !has_numbered_columns(schema) || table.find(schema.features.at(0).name);
  by_position_ = !table.has_header() || !names_help;
  by_position_ ? match_positions(schema) : match_names(schema);
}

void ColumnMatch::match_names(const Schema& schema) {
  std::vector<std::string_view> names(table_.columns());
  for (std::size_t index = 0; index < names.size(); ++index) {
    names[index] = table_.column(index).name();
    indices_[names[index]] = index;
  }
  const std::vector<std::string_view> wanted(schema.columns.begin(), schema.columns.end());
  const auto found = table::internal::NameIndex(names).match(wanted);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (found[i]) indices_[wanted[i]] = *found[i];
  }
}

void ColumnMatch::match_positions(const Schema& schema) {
  const std::size_t all = schema.columns.size();
  if (table_.columns() != all && table_.columns() + 1 != all) {
    throw Error(cat({table_.source(), " has ", counted(table_.columns(), "column"),
                     ", which are matched by position for want of a header; it needs the training file's ",
                     std::to_string(all), ", or those without the label"}));
  }
  std::size_t index = 0;
  for (const std::string& name : schema.columns) {
    if (name != schema.label || table_.columns() == all) indices_[name] = index++;
  }
}

std::optional<table::Column> ColumnMatch::find(std::string_view name) const {
  const auto found = indices_.find(name);
  return found == indices_.end() ? std::nullopt : std::optional(table_.column(found->second));
}

table::Column ColumnMatch::column(std::string_view name) const {
  if (const auto found = find(name)) return *found;
  if (by_position_) {
    throw Error(cat({table_.source(), " has one column fewer than the training file, so it lacks the label ",
                     in_quotes(name), " and cannot be scored; add that column"}));
  }
  // This throws, with the nearest name, unless the table has one that another of the schema's columns claims.
  const table::Column twin = table_.column(table_.index_of(name));
  throw Error(cat({table_.source(), " has no column ", in_quotes(name), "; training told it apart from ",
                   in_quotes(twin.name())}));
}

}  // namespace rt::learn::internal
