#include "fixtures.hpp"

namespace rt::test {
namespace {

TEST_CASE_FIXTURE(Sandbox, "queued jobs run by priority, may be stopped, and outlast the control store") {
  start_head({"--max-running-jobs", "1"});
  const auto enqueue = [&](const char* priority) {
    Process submitter = rt_in_background(errand({"wait"}, {"--priority", priority}));
    REQUIRE(submitter.wait_for_output("is queued"));
    return submitter;
  };
  const auto state = [&](int job) { return job_status(*this, job)["state"].text(); };
  const Process first = start_waiting_job(*this);
  const Process low = enqueue("-1");
  const Process high = enqueue("5");
  Process withdrawn = enqueue("9");
  CHECK(rt({"job", "stop", "4"}).status == 0);
  CHECK(withdrawn.wait().status != 0);
  CHECK(state(4) == "stopped");

  ::kill(only_process(*this, "rt-control"), SIGKILL);
  CHECK(state(3) == "queued");
  CHECK(rt({"job", "stop", "1"}).status == 0);
  CHECK(high.wait_for_output("waiting"));
  CHECK(state(2) == "queued");
  high.signal(SIGINT);
  CHECK(low.wait_for_output("waiting"));
}

}  // namespace
}  // namespace rt::test
