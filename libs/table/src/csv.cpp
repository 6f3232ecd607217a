#include "column_builder.hpp"
#include "column_plan.hpp"
#include "pack.hpp"
#include "part.hpp"

#include <rt/table/parts.hpp>
#include <table/cell_text.hpp>
#include <table/names.hpp>
#include <table/numbers.hpp>
#include <table/read_file.hpp>

#include <deque>

namespace rt::table {
namespace {

using namespace internal;
using Parts = std::deque<Part>;

std::vector<ColumnReading> plan_by(const Part& first, Context& context) {
  return plan_columns(first.heading(), first.first_rows(), first.delimiter(), context);
}

/// Knowing the number of lines first lets a huge table be refused before it is built.
std::vector<ColumnBuilder> make_builders(std::span<const ColumnReading> plans, const Heading& heading,
                                         std::size_t lines, Context& context) {
  if (lines > max_cells / plans.size()) {
    throw Error(cat({context.source, " has ", counted(lines, "line"), " of ", counted(plans.size(), "column"),
                     ", more than the limit of ", counted(max_cells, "cell"), "; use a sample of its rows"}));
  }
  std::vector<ColumnBuilder> builders;
  builders.reserve(plans.size());
  const std::vector<std::string_view> names(heading.names.begin(), heading.names.end());
  const auto label =
      context.options.label.empty() ? std::nullopt : NameIndex(names).find(context.options.label);
  for (std::size_t i = 0; i < plans.size(); ++i) builders.emplace_back(plans[i], label == i, lines, context);
  return builders;
}

/// Reads on into `batch`, and gives the rows that it now holds: none at the end.
std::span<const Record> next_rows(RowReader& reader, std::span<Record> batch) {
  std::size_t count = 0;
  while (count < batch.size() && reader.next(batch[count])) ++count;
  return batch.first(count);
}

std::vector<Record> make_batch(std::size_t columns) {
  constexpr std::size_t cells_in_cache = 1024;
  return std::vector<Record>(std::clamp<std::size_t>(cells_in_cache / columns, 8, 64));
}

/// Returns the number of rows.
std::size_t fill(std::span<ColumnBuilder> builders, const Parts& parts, Context& context) {
  const std::string_view source = context.source;
  std::vector<Record> batch = make_batch(builders.size());
  std::size_t count = 0;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    context.source = parts[part].name();
    RowReader reader = parts[part].rows(context);
    for (std::span<const Record> rows; !(rows = next_rows(reader, batch)).empty(); count += rows.size()) {
      for (std::size_t i = 0; i < builders.size(); ++i)
        builders[i].add({rows, parts[part].fields()[i], context.files[part].lines_before});
    }
    reader.report(context);
  }
  context.source = source;
  return count;
}

/// Gives the columns that turned from values to words the rows before the turn.
void repeat_rows(std::span<ColumnBuilder> builders, const Parts& parts, const Context& context) {
  std::size_t wanted = 0;
  for (const ColumnBuilder& builder : builders) wanted = std::max(wanted, builder.rows_to_repeat());
  std::vector<Record> batch = make_batch(builders.size());
  for (std::size_t part = 0, done = 0; done < wanted; ++part) {
    RowReader reader = parts[part].rows(context);
    for (std::span<const Record> rows; done < wanted && !(rows = next_rows(reader, batch)).empty();
         done += rows.size()) {
      for (std::size_t i = 0; i < builders.size(); ++i)
        builders[i].add_again(done, {rows, parts[part].fields()[i], context.files[part].lines_before});
    }
  }
}

std::vector<ColumnData> finish(std::vector<ColumnBuilder> builders, const Heading& heading,
                               std::size_t least_columns) {
  // A delimiter at the end of every line leaves a column with neither a name nor a value.
  const auto is_unnamed = [&](std::size_t i) { return heading.header.empty() || heading.header[i].empty(); };
  while (builders.size() > least_columns && builders.back().is_blank() && is_unnamed(builders.size() - 1))
    builders.pop_back();
  std::vector<ColumnData> columns;
  columns.reserve(builders.size());
  for (ColumnBuilder& builder : builders) columns.push_back(std::move(builder).finish());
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

/// `bytes_of` gives the content of the file at an index of `names`.
template <class BytesOf>
Parts open_parts(std::span<const std::string> names, BytesOf bytes_of, Context& context) {
  const std::string_view source = context.source;
  Parts parts;
  std::size_t bytes = 0;
  std::size_t lines = 0;
  for (std::size_t index = 0; index < names.size(); ++index) {
    context.source = names[index];
    const Part& part = parts.emplace_back(bytes_of(index), parts.empty() ? nullptr : &parts[0], context);
    check_input_size(source, bytes += part.bytes() - 1);
    if (part.is_empty()) {
      parts.pop_back();
      continue;
    }
    context.files.push_back({part.name(), lines});
    lines += part.lines();
  }
  context.source = source;
  if (parts.empty()) throw Error(cat({source, " is empty; export the table again"}));
  return parts;
}

/// Nothing if there are no rows.
std::optional<Table> build(Parts parts, std::span<const ColumnReading> plans, const Heading& heading,
                           std::size_t least_columns, Context& context) {
  const std::size_t lines = context.files.back().lines_before + parts.back().lines();
  std::vector<ColumnBuilder> builders = make_builders(plans, heading, lines, context);
  const std::size_t rows = fill(builders, parts, context);
  if (rows == 0) return {};
  repeat_rows(builders, parts, context);
  parts.clear();  // The text and the blob need not be in memory together.

  std::vector<ColumnData> columns =
      finish(std::move(builders), heading, std::max<std::size_t>(least_columns, 1));
  if (!context.missing_words.empty()) {
    context.notify(cat(
        {"read as missing: ", listed(context.missing_words), "; pass a column to --text to keep its words"}));
  }
  return Table{pack_table(std::move(columns), rows, !heading.header.empty(), context),
               std::move(context.notices)};
}

template <class BytesOf>
Table parse(std::span<const std::string> names, BytesOf bytes_of, const CsvOptions& given,
            std::string_view source) {
  const CsvOptions options = with_inherited(given);
  Context context{source, options};
  Parts parts = open_parts(names, bytes_of, context);
  const std::vector<ColumnReading> plans = plan_by(parts[0], context);
  const Heading heading = parts[0].heading();
  std::optional<Table> table = build(std::move(parts), plans, heading, 0, context);
  if (!table) throw Error(cat({source, " has a header but no rows; pass --no-header if that line is a row"}));
  return std::move(*table);
}

/// The decimal mark that the first rows show beyond doubt.
std::optional<char> clear_mark_of(const Part& part, const Context& context) {
  constexpr std::size_t sample_rows = 500;
  RowReader reader = part.rows(context);
  DecimalVotes votes;
  Record row;
  for (std::size_t count = 0; count < sample_rows && reader.next(row); ++count) {
    for (std::string_view field : row.fields) votes.add(field);
  }
  return votes.winner();
}

std::string name_of(const std::string& path) { return path == "-" ? "standard input" : path; }

Table read_parts(std::span<const std::string> patterns, const CsvOptions& options,
                 const std::string& source) {
  std::vector<std::string> paths;
  for (const std::string& pattern : patterns)
    std::ranges::move(expand_pattern(pattern), std::back_inserter(paths));
  std::vector<std::string> names{source};
  if (paths.size() > 1) {
    names.resize(paths.size());
    std::ranges::transform(paths, names.begin(), name_of);
  }
  return parse(
      names, [&](std::size_t index) { return read_file(paths[index]); }, options, source);
}

}  // namespace

Table read_csv(const std::string& path, const CsvOptions& options) {
  return read_csv_parts({&path, 1}, options);
}

Table read_csv(const std::string& path, const CsvOptions& options, std::string_view source) {
  return read_parts({&path, 1}, options, name_of(std::string(source)));
}

Table read_csv_parts(std::span<const std::string> paths, const CsvOptions& options) {
  if (paths.empty()) throw Error("read_csv_parts needs at least one path");
  const std::string others = paths.size() > 1 ? cat({" and ", counted(paths.size() - 1, "other part")}) : "";
  return read_parts(paths, options, name_of(paths[0]) + others);
}

Table parse_csv(std::string_view bytes, const CsvOptions& options, std::string_view source) {
  check_input_size(source, bytes.size());
  const std::string name(source);
  return parse(
      {&name, 1}, [&](std::size_t) { return std::string(bytes); }, options, source);
}

std::optional<Opening> read_opening(const std::string& path, const CsvOptions& given,
                                    std::string_view source) {
  const CsvOptions options = with_inherited(given);
  Context context{source, options};
  const Part part(read_file(path), nullptr, context);
  if (part.is_empty()) return {};
  return Opening{std::string(source), std::string(part.opening())};
}

std::optional<Table> read_part(const std::string& path, const PartOptions& given, std::string_view source) {
  const CsvOptions options = with_inherited(given.csv);
  Context opening{given.opening.source, options};
  opening.files.push_back({opening.source});
  const Part first(given.opening.text, nullptr, opening);
  if (first.is_empty()) throw Error("read_part needs an opening from read_opening");

  // What was guessed of the opening is told by the part that it came from.
  const bool is_first = source == opening.source;
  Context context{source, options};
  context.files.push_back({source});
  Parts parts;
  if (parts.emplace_back(read_file(path), is_first ? nullptr : &first, context).is_empty()) return {};
  std::vector<ColumnReading> plans = plan_by(first, is_first ? context : opening);
  // A part may come from a program that writes the other mark.
  const std::optional<char> theirs = options.decimal ? std::nullopt : clear_mark_of(first, opening);
  if (const auto own = theirs ? clear_mark_of(parts[0], context) : theirs; own && own != theirs) {
    for (ColumnReading& plan : plans) plan.decimal = own;
  }
  return build(std::move(parts), plans, first.heading(), given.least_columns, context);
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
