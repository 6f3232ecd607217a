#pragma once

#include <rt/table/csv.hpp>

#include <doctest/doctest.h>

#include <string>
#include <string_view>

namespace rt::table::test {

/// A table on one line, such as `a=1|2 b='x'|_`: text is in quotes and `_` is missing.
inline std::string show(const Table& table) {
  const TableView view = table.view();
  std::string text;
  for (std::size_t index = 0; index < view.columns(); ++index) {
    const Column column = view.column(index);
    const char* quote = column.type() == ColumnType::text ? "'" : "";
    text.append(index == 0 ? "" : " ").append(column.name());
    for (std::size_t row = 0; row < view.rows(); ++row) {
      text += row == 0 ? '=' : '|';
      text += column.is_missing(row) ? "_" : quote + column.text(row) + quote;
    }
  }
  return text;
}

inline std::string read(std::string_view bytes, const CsvOptions& options = {}) {
  return show(parse_csv(bytes, options));
}

/// All notices, a line each.
inline doctest::String notices(std::string_view bytes, const CsvOptions& options = {}) {
  std::string text;
  for (const std::string& notice : parse_csv(bytes, options).notices) text.append(notice).append("\n");
  return text.c_str();
}

}  // namespace rt::table::test

/// Checks that `expression` throws the library's error with `words` in its message.
#define CHECK_REFUSED(expression, words) CHECK_THROWS_WITH_AS(expression, doctest::Contains(words), Error)
