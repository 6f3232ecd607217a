#pragma once

#include <stdexcept>

namespace rt::table {

/// A table that cannot be read. The message names the file, the place in it, and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace rt::table
