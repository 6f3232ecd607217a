/// Tables and JSON, for what the built-in jobs print.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace rt::jobs {

using Cells = std::vector<std::vector<std::string>>;

/// A line for each row. The first column is set left, and the others right.
std::vector<std::string> aligned(const Cells& rows);

/// `format` has one conversion, of a double. `absent` also stands for NaN.
std::string number_or(std::optional<double> number, const char* format, const char* absent = "-");

/// `text` with no character that a terminal would obey.
std::string harmless(std::string_view text);

/// Each with a line feed.
std::string joined(const std::vector<std::string>& lines);

/// To a thousandth.
double rounded(double seconds);

/// With a space after each colon and comma, and null for NaN.
std::string one_line(const Json& json);

}  // namespace rt::jobs
