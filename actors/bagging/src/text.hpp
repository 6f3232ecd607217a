#pragma once

#include <array>
#include <cstdio>
#include <string>

namespace rt::bagging {

/// `format` has one conversion, of a double.
inline std::string formatted(const char* format, double number) {
  std::array<char, 400> text{};
  std::snprintf(text.data(), text.size(), format, number);
  return text.data();
}

}  // namespace rt::bagging
