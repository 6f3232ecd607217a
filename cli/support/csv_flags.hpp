#pragma once

#include <rt/table/csv.hpp>

#include "support/command.hpp"

namespace rt::cli {

/// The flags that settle what the reader of a table would otherwise work out.
void add_csv_flags(Command command, table::CsvOptions& options);

/// Runs a library's parser of a flag's value, so that its error is one of usage.
template <class Parse>
auto as_flag(Parse parse) {
  try {
    return parse();
  } catch (const std::runtime_error& error) {
    throw Failure(error.what());
  }
}

/// What the reader guessed or left out, on standard error.
void print_notices(const std::vector<std::string>& notices);

}  // namespace rt::cli
