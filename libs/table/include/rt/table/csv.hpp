// Reads delimited text as people save it. What the reader has to guess, it reports in `Table::notices`.
#pragma once

#include <rt/table/table.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rt::table {

/// The largest input that the reader takes: its size, its columns, and its lines times its columns.
inline constexpr std::size_t max_file_bytes = std::size_t{4} << 30;
inline constexpr std::size_t max_columns = 100'000;
inline constexpr std::size_t max_cells = 1'000'000'000;

/// Settles what the reader would otherwise work out. Messages call each field by the flag beside it.
struct CsvOptions {
  std::optional<char> delimiter{};     ///< `--delimiter`
  std::optional<bool> header{};        ///< `--header`, `--no-header`
  std::optional<char> decimal{};       ///< `--decimal`: '.' or ','
  std::vector<std::string> text{};     ///< `--text`: columns to keep as written, words such as NA included
  std::vector<std::string> missing{};  ///< `--missing`: more spellings of a missing value
  /// Whether a row with no values is a row, as it must be when results are to line up with the file.
  bool keep_empty_rows = false;
  /// An earlier table's reading, which the fields above add to or override. Its columns are found by name,
  /// or by position if that finds none, and may be absent.
  Reading like{};
  /// The column of `like` to skip when a file that is matched by position has one column fewer.
  std::string optional_column{};
  std::optional<DateOrder> date_order{};  ///< `--date-order`
  /// A column that may hold classes. `Column::text` then gives its numbers or dates as the file first spells
  /// them.
  std::string label{};
};

/// Reads a file, a pipe, standard input for "-", or the parts that a pattern such as "part-*.csv.gz" matches.
/// Throws `Error` if it is unreadable, broken, too large or has no rows.
Table read_csv(const std::string& path, const CsvOptions& options = {});

/// The same, with `source` standing for the file's name in messages.
Table read_csv(const std::string& path, const CsvOptions& options, std::string_view source);

/// Reads several files, or patterns, as one table. Parts have the same columns, in any order, and those after
/// the first need no header.
Table read_csv_parts(std::span<const std::string> paths, const CsvOptions& options = {});

/// Reads a file's bytes from memory. `source` stands for the file's name in messages.
Table parse_csv(std::string_view bytes, const CsvOptions& options = {}, std::string_view source = "input");

/// `field` as it must appear in CSV output: in quotes where a reader would otherwise split or trim it.
std::string quote_csv(std::string_view field, char delimiter = ',');

}  // namespace rt::table
