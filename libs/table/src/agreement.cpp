#include <rt/table/parts.hpp>
#include <table/words.hpp>

#include <algorithm>
#include <utility>

namespace rt::table {
namespace {

using namespace internal;

/// Takes on what `other` shows of the column. False if it shows something else.
bool absorb(ColumnReading& column, const ColumnReading& other) {
  const bool marks_differ =
      column.type == ColumnType::number && column.decimal.value_or('.') != other.decimal.value_or('.');
  const bool orders_differ = column.date_order && other.date_order && column.date_order != other.date_order;
  if (!column.decimal) column.decimal = other.decimal;
  if (!column.date_order) column.date_order = other.date_order;
  return column.type == other.type && !marks_differ && !orders_differ;
}

std::string phrase_for(const ColumnReading& column) {
  if (column.type == ColumnType::text) return "text";
  if (column.date_order) return cat({"dates in the order ", to_string(*column.date_order)});
  const bool has_comma = column.type == ColumnType::number && column.decimal == ',';
  return cat({to_string(column.type), has_comma ? "s with a decimal comma" : "s"});
}

}  // namespace

Impression impression_of(TableView part) {
  Impression impression{part.rows(), part.reading()};
  for (std::size_t index = 0; index < part.columns(); ++index) {
    const Column column = part.column(index);
    std::size_t row = 0;
    while (row < part.rows() && column.is_missing(row)) ++row;
    impression.has_values.push_back(row < part.rows() ? 1 : 0);
  }
  return impression;
}

Agreement compare_parts(std::span<const Impression> parts) {
  if (parts.empty()) throw Error("compare_parts needs at least one part");
  const auto width = [](const Impression& part) { return part.has_values.size(); };
  Agreement agreement{std::ranges::max_element(parts, {}, width)->reading};
  for (std::size_t index = 0; index < agreement.reading.columns.size(); ++index) {
    ColumnReading& column = agreement.reading.columns[index];
    bool is_seen = false, is_disputed = false, types_differ = false;
    for (const Impression& part : parts) {
      if (index >= width(part) || part.has_values[index] == 0) continue;
      const ColumnReading& theirs = part.reading.columns[index];
      if (!std::exchange(is_seen, true)) column = theirs;
      types_differ = types_differ || column.type != theirs.type;
      is_disputed = !absorb(column, theirs) || is_disputed;
    }
    if (!is_disputed) continue;
    agreement.disputed.push_back(index);
    agreement.common_types.push_back(types_differ ? std::nullopt : std::optional(column.type));
    column = {.name = column.name, .type = ColumnType::text};
  }
  return agreement;
}

std::string sample_disputed(TableView part, const Agreement& agreement, std::size_t total_rows) {
  constexpr std::size_t sample_cells = 1'000'000;
  std::vector<Column> columns;
  columns.reserve(agreement.disputed.size());
  for (std::size_t index : agreement.disputed) columns.push_back(part.column(index));
  const std::size_t step = total_rows * columns.size() / sample_cells + 1;
  std::string lines;
  for (std::size_t row = 0; row < part.rows(); row += step) {
    // A number comes first, so that no row passes for a title, a footnote or a total.
    lines += '0';
    for (const Column& column : columns)
      lines += cat({",", column.is_missing(row) ? "" : quote_csv(column.text(row))});
    lines += '\n';
  }
  return lines;
}

std::vector<std::string> settle(Agreement& agreement, std::string_view samples, const CsvOptions& options) {
  std::vector<ColumnReading>& columns = agreement.reading.columns;
  std::string header = "#";
  // Their names matter, since numbers under "date" may be dates.
  for (std::size_t index : agreement.disputed) header += cat({",", quote_csv(columns[index].name)});
  const Table sample = parse_csv(
      cat({header, "\n", samples}),
      {.delimiter = ',', .header = true, .decimal = options.decimal, .date_order = options.date_order});
  const Reading judged = sample.view().reading();
  std::vector<std::string> notices;
  for (std::size_t i = 0; i < agreement.disputed.size(); ++i) {
    ColumnReading& column = columns[agreement.disputed[i]];
    const ColumnReading& verdict = judged.columns.at(i + 1);
    const std::optional<ColumnType> common = agreement.common_types[i];
    column = {column.name, common.value_or(verdict.type), false, verdict.decimal, verdict.date_order};
    notices.push_back(
        cat({"column ", in_quotes(column.name), " looks different from part to part; ",
             common ? "those that leave a doubt" : "all", " are read as ", phrase_for(column)}));
  }
  return notices;
}

}  // namespace rt::table
