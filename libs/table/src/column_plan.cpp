#include "column_plan.hpp"

#include "dialect.hpp"

#include <table/names.hpp>
#include <table/numbers.hpp>

namespace rt::table::internal {
namespace {

using Records = std::span<const Record>;

/// For each column, the one in `CsvOptions::like` that it stands for, or null.
using Precedents = std::vector<const ColumnReading*>;

Precedents match_by_name(std::span<const std::string_view> names, const Reading& like) {
  std::vector<std::string_view> known;
  known.reserve(like.columns.size());
  for (const ColumnReading& column : like.columns) known.push_back(column.name);
  const auto indices = NameIndex(names).match(known);
  Precedents precedents(names.size());
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (indices[i]) precedents[*indices[i]] = &like.columns[i];
  }
  return precedents;
}

Precedents find_precedents(const Heading& heading, std::span<const std::string_view> names, Records rows,
                           const CsvOptions& options) {
  const std::vector<ColumnReading>& known = options.like.columns;
  if (!heading.header.empty()) {
    Precedents named = match_by_name(names, options.like);
    if (std::any_of(named.begin(), named.end(), [](auto* column) { return column != nullptr; })) return named;
  }
  // Columns at the end that have neither a name nor a value will not be in the table.
  std::size_t width = heading.header.size();
  while (width > 0 && heading.header[width - 1].empty()) --width;
  for (const Record& row : rows) width = std::max(width, row.extent());
  Precedents precedents;
  if (width == known.size() || width + 1 == known.size()) {
    for (const ColumnReading& column : known) {
      if (width == known.size() || column.name != options.optional_column) precedents.push_back(&column);
    }
  }
  precedents.resize(names.size());
  return precedents;
}

/// Whether the earlier table's decimal marks hold here. A file may come from a program that writes the other.
bool marks_carry_over(const Precedents& precedents, Records rows) {
  bool any = false;
  for (std::size_t index = 0; index < precedents.size(); ++index) {
    const ColumnReading* earlier = precedents[index];
    if (earlier == nullptr || earlier->type != ColumnType::number || !earlier->decimal) continue;
    DecimalVotes votes;
    for (const Record& row : rows) {
      if (index < row.fields.size()) votes.add(row.fields[index]);
    }
    if (votes.winner() && votes.winner() != earlier->decimal) return false;
    any = true;
  }
  return any;
}

}  // namespace

std::vector<ColumnReading> plan_columns(const Heading& heading, Records rows, char delimiter,
                                        Context& context) {
  const CsvOptions& options = context.options;
  const std::vector<std::string_view> names(heading.names.begin(), heading.names.end());
  const Precedents precedents = find_precedents(heading, names, rows, options);
  const bool inherits_marks = !options.decimal && marks_carry_over(precedents, rows);
  const std::optional<char> decimal =
      inherits_marks ? std::nullopt : choose_decimal(rows, heading.names, delimiter, context);

  std::vector<ColumnReading> plans(names.size());
  for (std::size_t index = 0; index < plans.size(); ++index) {
    if (precedents[index] != nullptr) plans[index] = *precedents[index];
    plans[index].name = names[index];
    if (!inherits_marks) plans[index].decimal = decimal;
  }
  for (const std::string& name : options.text) {
    ColumnReading& plan = plans[require_name(names, name, !heading.header.empty(), context.source)];
    plan.type = ColumnType::text;
    plan.verbatim = true;
  }
  return plans;
}

}  // namespace rt::table::internal
