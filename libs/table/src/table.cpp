#include "pack.hpp"
#include "prefault.hpp"

#include <rt/table/table.hpp>
#include <table/blob.hpp>
#include <table/dates.hpp>
#include <table/names.hpp>

#include <algorithm>
#include <cmath>

namespace rt::table {
namespace {

using internal::Extent;

/// "rttable3" in a little-endian word. The digit changes with the layout.
constexpr std::uint64_t table_magic = 0x33656C6261747472;

struct TableHeader {
  std::uint64_t magic = table_magic;
  std::uint64_t rows = 0;
  std::uint64_t has_header = 0;
  std::uint64_t given_decimal = 0;
  Extent source{};
  /// An `Extent` for each declared spelling of a missing value.
  Extent missing{};
  /// Comes last in the blob, so that checking it also finds a blob that was cut short.
  Extent columns{};
};

struct ColumnHeader {
  std::uint64_t type = 0;
  std::uint64_t is_verbatim = 0;
  std::uint64_t decimal = 0;
  /// One more than the enumerator, or 0.
  std::uint64_t date_order = 0;
  Extent name{};
  Extent cells{};
  Extent level_offsets{};
  Extent level_text{};
  Extent level_numbers{};
};

void require(bool sound) {
  if (!sound) throw Error("these bytes are not a whole, aligned table; pass the `blob` of a `Table`");
}

template <class T>
std::span<const T> part(std::span<const std::byte> blob, Extent extent) {
  const auto items = internal::slice<T>(blob, extent);
  require(items.has_value());
  return *items;
}

std::string_view text_at(std::span<const std::byte> blob, Extent extent) {
  return {part<char>(blob, extent).data(), extent.count};
}

std::optional<char> mark_of(std::uint64_t stored) {
  return stored == 0 ? std::nullopt : std::optional(static_cast<char>(stored));
}

const TableHeader& header_of(std::span<const std::byte> blob) { return part<TableHeader>(blob, {0, 1})[0]; }

std::span<const ColumnHeader> columns_of(std::span<const std::byte> blob) {
  return part<ColumnHeader>(blob, header_of(blob).columns);
}

std::vector<std::string_view> names_of(std::span<const std::byte> blob) {
  std::vector<std::string_view> names;
  for (const ColumnHeader& column : columns_of(blob)) names.push_back(text_at(blob, column.name));
  return names;
}

}  // namespace

std::vector<std::byte> internal::pack_table(std::vector<ColumnData> columns, std::size_t rows,
                                            bool has_header, const Context& context) {
  const std::string_view source = context.source;
  std::size_t bytes = sizeof(TableHeader) + source.size() + blob_alignment;
  for (const std::string& word : context.options.missing)
    bytes += sizeof(Extent) + word.size() + blob_alignment;
  for (const ColumnData& column : columns) {
    bytes += sizeof(ColumnHeader) + column.name.size() + std::span(column.numbers).size_bytes() +
             std::span(column.codes).size_bytes() + std::span(column.levels.offsets()).size_bytes() +
             column.levels.text().size() + std::span(column.level_numbers).size_bytes() + 5 * blob_alignment;
  }
  std::vector<std::byte> blob;
  blob.reserve(bytes);
  blob.resize(sizeof(TableHeader));
  TableHeader header{.rows = rows, .has_header = has_header ? 1U : 0U, .source = append(blob, source)};
  header.given_decimal = static_cast<unsigned char>(context.options.decimal.value_or(0));
  std::vector<Extent> missing;
  missing.reserve(context.options.missing.size());
  for (const std::string& word : context.options.missing) missing.push_back(append(blob, word));
  header.missing = append(blob, missing);
  std::vector<ColumnHeader> entries;
  for (ColumnData& stored : columns) {
    const ColumnData column = std::move(stored);
    ColumnHeader& entry = entries.emplace_back();
    entry.name = append(blob, column.name);
    entry.is_verbatim = column.verbatim ? 1 : 0;
    entry.decimal = static_cast<unsigned char>(column.decimal.value_or(0));
    entry.date_order = column.date_order ? static_cast<std::uint64_t>(*column.date_order) + 1 : 0;
    entry.type = static_cast<std::uint64_t>(column.type);
    prefault(blob.data() + blob.size(),
             std::span(column.numbers).size_bytes() + std::span(column.codes).size_bytes());
    entry.cells = column.type == ColumnType::text ? append(blob, column.codes) : append(blob, column.numbers);
    entry.level_offsets = append(blob, column.levels.offsets());
    entry.level_text = append(blob, column.levels.text());
    entry.level_numbers = append(blob, column.level_numbers);
  }
  header.columns = append(blob, entries);
  std::memcpy(blob.data(), &header, sizeof header);
  return blob;
}

std::string_view Column::level(std::size_t code) const {
  if (code >= level_count()) {
    throw Error(
        internal::cat({"column ", internal::in_quotes(name_), " has no level ", std::to_string(code)}));
  }
  return level_text_.substr(level_offsets_[code], level_offsets_[code + 1] - level_offsets_[code]);
}

bool Column::is_missing(std::size_t row) const {
  return type_ == ColumnType::text ? codes_[row] == missing_code : std::isnan(numbers_[row]);
}

std::string Column::text(std::size_t row) const {
  if (is_missing(row)) return {};
  return type_ == ColumnType::text ? std::string(level(codes_[row])) : text_of(numbers_[row]);
}

std::string Column::text_of(double number) const {
  if (std::isnan(number)) return {};
  const auto spelled = std::ranges::lower_bound(level_numbers_, number);
  if (spelled != level_numbers_.end() && *spelled == number)
    return std::string(level(spelled - level_numbers_.begin()));
  return type_ == ColumnType::date ? internal::date_text(number) : internal::number_text(number);
}

TableView::TableView(std::span<const std::byte> blob) : blob_(blob) {
  require(header_of(blob).magic == table_magic && !columns_of(blob).empty());
}

std::size_t TableView::rows() const { return header_of(blob_).rows; }
std::size_t TableView::columns() const { return header_of(blob_).columns.count; }
std::string_view TableView::source() const { return text_at(blob_, header_of(blob_).source); }
bool TableView::has_header() const { return header_of(blob_).has_header != 0; }

Reading TableView::reading() const {
  const TableHeader& header = header_of(blob_);
  Reading reading{.decimal = mark_of(header.given_decimal)};
  for (Extent word : part<Extent>(blob_, header.missing)) reading.missing.emplace_back(text_at(blob_, word));
  for (const ColumnHeader& entry : columns_of(blob_)) {
    reading.columns.push_back({.name = std::string(text_at(blob_, entry.name)),
                               .type = static_cast<ColumnType>(entry.type),
                               .verbatim = entry.is_verbatim != 0,
                               .decimal = mark_of(entry.decimal)});
    if (entry.date_order != 0)
      reading.columns.back().date_order = static_cast<DateOrder>(entry.date_order - 1);
  }
  return reading;
}

Column TableView::column(std::size_t index) const {
  if (index >= columns()) {
    throw Error(internal::cat({source(), " has no column at index ", std::to_string(index)}));
  }
  const ColumnHeader& entry = columns_of(blob_)[index];
  require(entry.cells.count == rows());
  Column column;
  column.name_ = text_at(blob_, entry.name);
  column.decimal_ = mark_of(entry.decimal);
  column.type_ = static_cast<ColumnType>(entry.type);
  if (column.type_ == ColumnType::text) {
    column.codes_ = part<std::int32_t>(blob_, entry.cells);
  } else {
    column.numbers_ = part<double>(blob_, entry.cells);
  }
  column.level_offsets_ = part<std::uint64_t>(blob_, entry.level_offsets);
  column.level_text_ = text_at(blob_, entry.level_text);
  column.level_numbers_ = part<double>(blob_, entry.level_numbers);
  return column;
}

std::optional<std::size_t> TableView::find(std::string_view name) const {
  return internal::NameIndex(names_of(blob_)).find(name);
}

std::size_t TableView::index_of(std::string_view name) const {
  return internal::require_name(names_of(blob_), name, has_header(), source());
}

}  // namespace rt::table
