// Reads the parts of one table apart from each other, as many processes do. Each part is laid out as
// `read_csv_parts` would have it, but judges its columns by its own cells, so the parts must then be brought
// to agree.
#pragma once

#include <rt/table/csv.hpp>

namespace rt::table {

/// The files that `pattern` matches, in byte order. One that names a file matches only that.
std::vector<std::string> find_parts(const std::string& pattern);

/// The first lines of the first part that is not empty. They name the columns of all parts.
struct Opening {
  std::string source{};
  std::string text{};
};

/// Nothing if the file is empty. `source` stands for its name in messages.
std::optional<Opening> read_opening(const std::string& path, const CsvOptions& options,
                                    std::string_view source);

/// How to read any part of a table.
struct PartOptions {
  Opening opening{};
  CsvOptions csv{};
  /// Columns at the end that have neither a name nor a value are left out, but for this many.
  std::size_t least_columns = 0;
};

/// Nothing if the part has no rows. Its columns are in the opening's order.
std::optional<Table> read_part(const std::string& path, const PartOptions& options, std::string_view source);

/// What one part shows of its columns.
struct Impression {
  std::size_t rows = 0;
  Reading reading{};
  /// For each column, whether any of its cells has a value.
  std::vector<std::uint8_t> has_values{};
};

Impression impression_of(TableView part);

/// What the parts make of the columns together.
struct Agreement {
  Reading reading{};
  /// The columns on whose type, decimal mark or order of dates the parts differ. `reading` has them as text.
  std::vector<std::size_t> disputed{};
  /// For each of those, its type if they differ only in how it is written.
  std::vector<std::optional<ColumnType>> common_types{};
};

Agreement compare_parts(std::span<const Impression> parts);

/// Evenly spaced rows of the disputed columns, from a part that was read like `agreement.reading`.
/// `total_rows` are those of all parts.
std::string sample_disputed(TableView part, const Agreement& agreement, std::size_t total_rows);

/// Judges the disputed columns by the samples of all parts, joined. Returns a notice for each.
std::vector<std::string> settle(Agreement& agreement, std::string_view samples, const CsvOptions& options);

}  // namespace rt::table
