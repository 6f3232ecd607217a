/// Checks on how a command ended, which show all that it printed when they fail.
#pragma once

#include <doctest/doctest.h>

#include "support/process.hpp"

namespace rt::test {

/// A real process may take five times as long as is promised.
inline constexpr int slack = 5;

inline Result check_success(Result result) {
  CHECK_MESSAGE(result.status == 0, result);
  return result;
}

/// Some of what the command printed, on either stream, has `words`.
inline void check_says(const Result& result, const std::string& words) {
  INFO(result, "\nexpected: ", words);
  CHECK(contains(result.out + result.err, words));
}

inline void check_failure(const Result& result, const Words& phrases) {
  CHECK_MESSAGE(result.status != 0, result);
  for (const std::string& words : phrases) check_says(result, words);
}

}  // namespace rt::test
