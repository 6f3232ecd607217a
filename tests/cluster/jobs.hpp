#pragma once

#include <doctest/doctest.h>

#include "support/sandbox.hpp"

namespace rt::test {

/// The arguments of `rt` that run one of jobs/scenarios.cpp.
inline Words scenario(const std::string& name, const Words& flags = {}) {
  Words words{"submit", RT_BUILD_DIR "/tests/cluster/scenarios.so"};
  words.insert(words.end(), flags.begin(), flags.end());
  words.insert(words.end(), {"--", name});
  return words;
}

}  // namespace rt::test
