/// JSON for people to read. Whatever text it holds, the terminal gets no control character from it.
#pragma once

#include <string>

#include "base/json.hpp"

namespace rt::cli {

/// An array of objects as aligned columns, one for each key. A key that ends in `_bytes` holds a size.
std::string format_table(const Json& rows);

/// An object as one aligned line for each key.
std::string format_fields(const Json& object);

/// The table; or, with no rows, a word on standard error that there are no `things`.
void print_table(const Json& rows, const std::string& things);

void print_json(const Json& value);

}  // namespace rt::cli
