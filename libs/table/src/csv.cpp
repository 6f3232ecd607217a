#include "column_builder.hpp"
#include "column_plan.hpp"
#include "dialect.hpp"
#include "encoding.hpp"
#include "heading.hpp"
#include "pack.hpp"
#include "row_reader.hpp"

#include <rt/table/csv.hpp>
#include <table/cell_text.hpp>
#include <table/read_file.hpp>

namespace rt::table {
namespace {

using namespace internal;

/// No file has more rows than this. Knowing it first lets a huge table be refused before it is built.
std::size_t count_lines(std::string_view text) {
  const auto count = [&](char end) {
    std::size_t found = 0;
    for (std::size_t at = text.find(end); at != std::string_view::npos; at = text.find(end, at + 1)) {
      if (end == '\n' || text[at + 1] != '\n') ++found;
    }
    return found;
  };
  return count('\n') + count('\r');
}

std::vector<ColumnBuilder> make_builders(std::span<const ColumnReading> plans, std::size_t lines,
                                         Context& context) {
  if (lines > max_cells / plans.size()) {
    throw Error(cat({context.source, " has ", counted(lines, "line"), " of ", counted(plans.size(), "column"),
                     ", more than the limit of ", counted(max_cells, "cell"), "; use a sample of its rows"}));
  }
  std::vector<ColumnBuilder> builders;
  builders.reserve(plans.size());
  for (const ColumnReading& plan : plans) builders.emplace_back(plan, lines, context);
  return builders;
}

/// Returns the number of rows.
std::size_t fill(std::span<ColumnBuilder> builders, RowReader reader, Context& context) {
  RowReader again = reader;
  Record row;
  std::size_t rows = 0;
  for (; reader.next(row); ++rows) {
    for (std::size_t i = 0; i < builders.size(); ++i) builders[i].add(row.fields[i], row.line);
  }
  reader.report(context);

  std::size_t repeated = 0;
  for (const ColumnBuilder& builder : builders) repeated = std::max(repeated, builder.rows_to_repeat());
  for (std::size_t index = 0; index < repeated && again.next(row); ++index) {
    for (std::size_t i = 0; i < builders.size(); ++i) builders[i].add_again(index, row.fields[i], row.line);
  }
  return rows;
}

std::vector<ColumnData> finish(std::vector<ColumnBuilder> builders, const Heading& heading) {
  // A delimiter at the end of every line leaves a column with neither a name nor a value.
  const auto is_unnamed = [&](std::size_t i) { return heading.header.empty() || heading.header[i].empty(); };
  while (builders.size() > 1 && builders.back().is_blank() && is_unnamed(builders.size() - 1))
    builders.pop_back();
  std::vector<ColumnData> columns;
  columns.reserve(builders.size());
  for (std::size_t i = 0; i < builders.size(); ++i)
    columns.push_back(std::move(builders[i]).finish(heading.names[i]));
  return columns;
}

/// Adds the options that the earlier table was given.
CsvOptions with_inherited(CsvOptions options) {
  if (!options.decimal) options.decimal = options.like.decimal;
  for (const std::string& word : options.like.missing) {
    if (std::count(options.missing.begin(), options.missing.end(), word) == 0)
      options.missing.push_back(word);
  }
  return options;
}

Table parse(std::string bytes, const CsvOptions& given, std::string_view source) {
  constexpr std::size_t sample_records = 500;
  const CsvOptions options = with_inherited(given);
  Context context{source, options};
  std::string text = to_utf8(std::move(bytes), context);
  if (!text.ends_with('\n')) text += '\n';

  const char delimiter = choose_delimiter(text, context);
  Scanner scanner(text, delimiter, source);
  const std::vector<Record> sample = take_sample(scanner, sample_records);
  if (sample.empty()) throw Error(cat({source, " is empty; export the table again"}));
  const Heading heading = find_heading(sample, context);
  const auto no_rows = [&] {
    return Error(cat({source, " has a header but no rows; pass --no-header if that line is a row"}));
  };
  const std::vector<ColumnReading> plans =
      plan_columns(heading, std::span(sample).subspan(heading.first_row), delimiter, context);

  // The sample has no empty rows, so the rows start where the heading ends, not at the sample's next record.
  if (heading.first_row > 0) scanner.skip_to(sample[heading.first_row - 1].line + 1);
  std::vector<ColumnBuilder> builders = make_builders(plans, count_lines(text), context);
  const std::size_t rows = fill(builders, RowReader(scanner, heading, context), context);
  if (rows == 0) throw no_rows();
  std::string().swap(text);  // The text and the blob need not be in memory together.

  std::vector<ColumnData> columns = finish(std::move(builders), heading);
  if (!context.missing_words.empty()) {
    context.notify(cat(
        {"read as missing: ", listed(context.missing_words), "; pass a column to --text to keep its words"}));
  }
  return {pack_table(std::move(columns), rows, !heading.header.empty(), context), std::move(context.notices)};
}

}  // namespace

Table read_csv(const std::string& path, const CsvOptions& options) {
  return parse(read_file(path), options, path);
}

Table read_csv(const std::string& path, const CsvOptions& options, std::string_view source) {
  return parse(read_file(path), options, source);
}

Table parse_csv(std::string_view bytes, const CsvOptions& options, std::string_view source) {
  check_input_size(source, bytes.size());
  return parse(std::string(bytes), options, source);
}

std::string quote_csv(std::string_view field, char delimiter) {
  const auto is_special = [&](char c) { return c == delimiter || c == '"' || c == '\n' || c == '\r'; };
  // An empty field is quoted so that, alone on its line, it does not make the line a blank one.
  if (!field.empty() && trim(field) == field && std::none_of(field.begin(), field.end(), is_special)) {
    return std::string(field);
  }
  std::string result = "\"";
  for (char c : field) result.append(c == '"' ? 2 : 1, c);
  return result + '"';
}

}  // namespace rt::table
