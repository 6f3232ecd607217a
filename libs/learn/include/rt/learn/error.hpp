#pragma once

#include <stdexcept>

namespace rt::learn {

/// Data, a learner or a stored model that cannot be used. The message gives the cause and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace rt::learn
