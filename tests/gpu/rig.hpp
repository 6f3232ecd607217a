/// Running jobs on the stand-ins.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace rt::test {

/// What the stand-ins did, in all the processes that had this environment.
class StandIns {
 public:
  Environment environment() const {
    return {{"LD_LIBRARY_PATH", STAND_IN_LIBRARIES},
            {"STAND_IN_FOLDER", folder_.path()},
            {"NCCL_SOCKET_IFNAME", std::nullopt}};
  }

  /// How often this line was recorded.
  size_t count(const std::string& line) const {
    const std::string file = folder_.path("calls");
    return std::filesystem::exists(file) ? std::ranges::count(split(read_file(file), '\n'), line) : 0;
  }

 private:
  TemporaryFolder folder_;
};

}  // namespace rt::test
