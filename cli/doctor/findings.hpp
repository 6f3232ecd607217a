/// What `rt doctor` makes of a host's facts.
#pragma once

#include "launch/orders.hpp"

namespace rt::cli {

struct Finding {
  enum class Verdict : uint8_t { ok, warning, failed };
  /// A host, or "a -> b".
  std::string where;
  std::string check;
  Verdict verdict = Verdict::ok;
  std::string detail;
  /// Of all but `ok`.
  std::string fix;
};

/// Shared memory, limits, the CUDA driver, GPUs and NCCL.
std::vector<Finding> judge_host(const std::string& host, const launch::Facts& facts);

/// `offset` is how far its clock is ahead of this host's, give or take `error`.
Finding judge_clock(const std::string& host, Duration offset, Duration error);

/// What must be alike on all hosts, and is not.
std::vector<Finding> judge_differences(const std::vector<std::pair<std::string, launch::Facts>>& hosts);

}  // namespace rt::cli
