// Many processes train on one table. It is therefore one block of bytes with no pointers in it, which is
// stored once and read in place wherever it is mapped.
#pragma once

#include <rt/table/error.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rt::table {

/// What a column holds. Later releases may add types.
enum class ColumnType : std::uint8_t { number, text, boolean, date };

/// The order of day, month and year in a date such as 01/02/03.
enum class DateOrder : std::uint8_t { dmy, mdy, ymd };

/// The enumerator's name.
std::string_view to_string(ColumnType type);
std::string_view to_string(DateOrder order);

/// The reverse of `to_string`. Throws an `Error` that lists the names.
DateOrder parse_date_order(std::string_view name);

/// How the cells of a column were read.
struct ColumnReading {
  std::string name;
  ColumnType type = ColumnType::number;
  /// Whether it was kept as written, by `CsvOptions::text`.
  bool verbatim = false;
  /// As `Column::decimal`.
  std::optional<char> decimal{};
  /// Unset unless its dates depend on it.
  std::optional<DateOrder> date_order{};

  bool operator==(const ColumnReading&) const = default;
};

/// What a table's cells were taken to mean, by option or by guess. See `CsvOptions::like`.
struct Reading {
  std::vector<std::string> missing{};
  /// Only a mark that was given. One that was inferred is in the columns.
  std::optional<char> decimal{};
  std::vector<ColumnReading> columns{};

  bool operator==(const Reading&) const = default;
};

/// One column of a `TableView`. It points into the blob, which must outlive it.
class Column {
 public:
  /// The code of a missing cell in a text column.
  static constexpr std::int32_t missing_code = -1;

  std::string_view name() const { return name_; }
  ColumnType type() const { return type_; }

  /// The decimal mark that it was read with, unless neither the options nor the file showed one.
  std::optional<char> decimal() const { return decimal_; }

  /// The cells, with NaN where one is missing: numbers, 0 and 1 for booleans, and seconds since the start of
  /// 1970 for dates. Empty for a text column.
  std::span<const double> numbers() const { return numbers_; }

  /// The cells of a text column, as arguments for `level` or `missing_code`. Empty for other types.
  std::span<const std::int32_t> codes() const { return codes_; }

  /// How many distinct values a text column has. A boolean has its words for 0 and 1, and
  /// `CsvOptions::label` the spellings of up to 1,000 numbers or dates.
  std::size_t level_count() const { return level_offsets_.empty() ? 0 : level_offsets_.size() - 1; }

  /// The UTF-8 text that `code` stands for.
  std::string_view level(std::size_t code) const;

  /// Whether the cell has no value.
  bool is_missing(std::size_t row) const;

  /// Any cell as text: a number in the shortest form that reads back the same, a date in ISO 8601, a
  /// missing cell as "".
  std::string text(std::size_t row) const;

  /// The same for one of `numbers()`.
  std::string text_of(double number) const;

 private:
  friend class TableView;
  Column() = default;

  std::string_view name_;
  ColumnType type_ = ColumnType::number;
  std::optional<char> decimal_;
  std::span<const double> numbers_;
  std::span<const std::int32_t> codes_;
  std::span<const std::uint64_t> level_offsets_;
  std::string_view level_text_;
  std::span<const double> level_numbers_;
};

/// Reads a table's blob in place. It is cheap to make and to copy, and the blob must outlive it.
class TableView {
 public:
  /// Throws `Error` unless `blob` is a whole table at an address that is a multiple of 8.
  explicit TableView(std::span<const std::byte> blob);

  std::size_t rows() const;
  std::size_t columns() const;

  /// The file that the table came from, for messages.
  std::string_view source() const;

  /// False when the file named no columns, so that they are called c1 to cN.
  bool has_header() const;

  /// How the cells were read, so that another file can be read alike.
  Reading reading() const;

  /// The column at `index`, counted from 0.
  Column column(std::size_t index) const;

  /// The index of the column called `name`, or failing that of the only one that differs just in case or
  /// in the marks between its words.
  std::optional<std::size_t> find(std::string_view name) const;

  /// Like `find`, but throws an `Error` that suggests the nearest name.
  std::size_t index_of(std::string_view name) const;

 private:
  std::span<const std::byte> blob_;
};

/// A table that owns its bytes.
struct Table {
  std::vector<std::byte> blob;
  /// What the reader guessed or left out, a sentence each. Show them to the user.
  std::vector<std::string> notices;

  TableView view() const& { return TableView(blob); }
  TableView view() const&& = delete;
};

}  // namespace rt::table
