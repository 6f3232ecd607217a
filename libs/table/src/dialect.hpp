// Works out, from the start of a file, which characters separate its fields and its decimals.
#pragma once

#include "context.hpp"
#include "scanner.hpp"

#include <span>

namespace rt::table::internal {

/// The first records that are not blank: enough to judge a file by, and few enough to cost nothing.
std::vector<Record> take_sample(Scanner scanner, std::size_t max_records);

/// The number of fields that most records have; the larger in a tie.
std::size_t usual_width(std::span<const Record> records);

/// The delimiter that the options give, that a first line such as `sep=;` gives, or that fits best.
char choose_delimiter(std::string_view text, Context& context);

/// The decimal mark that the options give, or that the numbers in `rows` need. Nothing if none has one.
std::optional<char> choose_decimal(std::span<const Record> rows, std::span<const std::string> names,
                                   char delimiter, Context& context);

}  // namespace rt::table::internal
