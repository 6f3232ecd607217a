/// What `rt train` prints at its end.
#pragma once

#include <rt/bagging/train.hpp>

namespace rt::jobs {

using Cells = std::vector<std::vector<std::string>>;

/// A line for each row. The first column is set left, and the others right.
std::vector<std::string> aligned(const Cells& rows);

/// `format` has one conversion, of a double. `absent` also stands for NaN.
std::string number_or(std::optional<double> number, const char* format, const char* absent = "-");

/// `text` with no character that a terminal would obey.
std::string harmless(std::string_view text);

std::string summary_as_text(const bagging::Training& training);
std::string summary_as_json(const bagging::Training& training, size_t rows);

}  // namespace rt::jobs
