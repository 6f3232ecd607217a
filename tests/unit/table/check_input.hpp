// What must hold for any bytes at all. The seeded test and the fuzzer share it.
#pragma once

#include <rt/table/csv.hpp>

#include <cstdint>
#include <stdexcept>

namespace rt::table::test {

/// Each bit of `flags` sets an option.
inline CsvOptions options_from(std::uint8_t flags) {
  CsvOptions options{.keep_empty_rows = (flags & 1) != 0};
  if ((flags & 2) != 0) options.header = (flags & 4) != 0;
  if ((flags & 8) != 0) options.decimal = ',';
  if ((flags & 16) != 0) options.delimiter = ';';
  if ((flags & 32) != 0) options.missing = {"1", "a"};
  if ((flags & 64) != 0) options.date_order = DateOrder::dmy;
  if ((flags & 128) != 0) options.label = "sum";
  return options;
}

/// Every cell, with a line for each column.
inline std::string cells_of(TableView table) {
  std::string text;
  for (std::size_t index = 0; index < table.columns(); ++index) {
    const Column column = table.column(index);
    for (std::size_t row = 0; row < table.rows(); ++row) text.append(column.text(row)).append(",");
    text += '\n';
  }
  return text;
}

/// The table, or nothing if the reader refuses the bytes. Throws `std::logic_error` if the table is unsound.
inline std::optional<Table> check_input(std::string_view bytes, const CsvOptions& options) {
  Table table;
  try {
    table = parse_csv(bytes, options);
  } catch (const Error&) {
    return {};
  }
  const TableView view = table.view();
  if (view.rows() == 0) throw std::logic_error("a table has no rows");
  for (std::size_t index = 0; index < std::min<std::size_t>(view.columns(), 20); ++index) {
    if (view.find(view.column(index).name()) != index)
      throw std::logic_error("a column is not found by its name");
  }
  CsvOptions alike = options;
  alike.like = view.reading();
  if (const Table again = parse_csv(bytes, alike); cells_of(view) != cells_of(again.view()))
    throw std::logic_error("a file reads otherwise when it is read like itself");
  return table;
}

}  // namespace rt::table::test
