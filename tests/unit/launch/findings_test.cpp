#include "doctor/findings.hpp"

#include <doctest/doctest.h>

#include <functional>

namespace rt::cli {
namespace {

using Verdict = Finding::Verdict;

constexpr int64_t ample = int64_t{1} << 40;
const launch::Facts healthy{.dev_shm_bytes = ample,
                            .open_files = ample,
                            .processes = -1,
                            .locked_bytes = -1,
                            .has_infiniband = true,
                            .nvidia_cards = 2,
                            .cuda_version = 12040,
                            .gpus = 2,
                            .nccl_version = 22105};

/// The checks that are not ok, each of which must have a fix.
std::string complaints(const std::function<void(launch::Facts&)>& spoil) {
  launch::Facts facts = healthy;
  spoil(facts);
  std::string text;
  for (const Finding& finding : judge_host("a", facts)) {
    CHECK(finding.fix.empty() == (finding.verdict == Verdict::ok));
    if (finding.verdict != Verdict::ok)
      text += finding.check + (finding.verdict == Verdict::failed ? "!" : "?");
  }
  return text;
}

TEST_CASE("each fault of a host is one finding, with a fix") {
  CHECK(complaints([](auto&) {}) == "");
  CHECK(complaints([](auto& facts) { facts.open_files = 1024; }) == "limits?");
  CHECK(complaints([](auto& facts) { facts.locked_bytes = 65536; }) == "limits?");
  CHECK(complaints([](auto& facts) { facts.shared_memory_error = "no"; }) == "shared memory!");
  CHECK(complaints([](auto& facts) { facts.cuda_version = 0; }) == "CUDA driver!");
  CHECK(complaints([](auto& facts) { facts.cuda_error = "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"; }) ==
        "CUDA driver!");
  CHECK(complaints([](auto& facts) { facts.gpus = 0; }) == "GPUs?");
  CHECK(complaints([](auto& facts) { facts.nccl_version = 0; }) == "NCCL?");
}

TEST_CASE("a clock is blamed only for what the round trip cannot explain") {
  CHECK(judge_clock("a", 3s, 2500ms).verdict == Verdict::ok);
  CHECK(judge_clock("a", 3s, 1ms).verdict == Verdict::warning);
  CHECK(judge_clock("a", -10min, 1ms).verdict == Verdict::failed);
  CHECK(judge_clock("a", -3s, 1ms).detail == "3 s behind this host's");
}

TEST_CASE("hosts must have one version of NCCL") {
  CHECK(judge_differences({{"a", healthy}, {"b", healthy}, {"c", {}}}).empty());
  CHECK(judge_differences({{"a", healthy}, {"b", {.nccl_version = 2708}}}).at(0).detail ==
        "its versions differ: 2.7.8 on b; 2.21.5 on a");
}

}  // namespace
}  // namespace rt::cli
