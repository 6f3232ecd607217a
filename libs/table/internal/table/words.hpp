// Builds messages. A job links these libraries with nothing else, which rules out a formatting library.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace rt::table::internal {

/// The parts, joined.
std::string cat(std::initializer_list<std::string_view> parts);

/// `text` cut short and on one line, with nothing that a terminal would obey.
std::string shortened(std::string_view text);

/// `text` in quotes, cut short and on one line.
std::string in_quotes(std::string_view text);

/// The first few of `items`, each in quotes.
std::string listed(std::span<const std::string> items);

/// "1 row" or "2 rows".
std::string counted(std::size_t count, std::string_view noun);

/// "data.csv, line 3".
std::string place(std::string_view source, std::size_t line);

/// The shortest text that reads back as `value`; whole numbers are written out in full.
std::string number_text(double value);

}  // namespace rt::table::internal
