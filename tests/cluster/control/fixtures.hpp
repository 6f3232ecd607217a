#pragma once

#include <doctest/doctest.h>

#include <csignal>

#include "service/sockets.hpp"
#include "support/sandbox.hpp"

namespace rt::test {

/// The command line that submits errand.cpp.
inline Words errand(const Words& arguments, const Words& flags = {}) {
  Words words{"submit", ERRAND};
  words.insert(words.end(), flags.begin(), flags.end());
  words.emplace_back("--");
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

/// A submitter whose job has started, and will never end of itself.
inline Process start_waiting_job(const Sandbox& box, const Words& arguments = {"wait"}) {
  Process submitter = box.rt_in_background(errand(arguments));
  const bool started = submitter.wait_for_output("waiting");
  REQUIRE_MESSAGE(started, submitter.err());
  return submitter;
}

inline Json job_status(const Sandbox& box, int job) {
  return box.json({"job", "status", std::to_string(job)});
}

inline pid_t only_process(const Sandbox& box, std::string_view name) {
  const std::vector<pid_t> pids = box.processes_named(name);
  REQUIRE(pids.size() == 1);
  return pids[0];
}

/// The command failed with `status`, and its one error has `words` in it.
inline void check_error(const Result& result, std::string_view words, int status = 1) {
  INFO(result, "\nexpected: ", words);
  CHECK(result.status == status);
  CHECK(occurrences(result.err, "error: ") == 1);
  CHECK(contains(result.err, words));
}

inline bool is_clean(const Sandbox& box) {
  return box.processes().empty() && list_folder(box.temporary()).empty();
}

/// A sandbox with a head running.
struct Head : Sandbox {
  Head() { start_head(); }
};

}  // namespace rt::test
