#include <filesystem>

#include "fixtures.hpp"

namespace rt::test {
namespace {

TEST_CASE_FIXTURE(Head, "jobs, their logs and their libraries survive a stop and a start") {
  REQUIRE(rt(errand({"echo", "kept"}, {"--name", "first"})).status == 0);
  REQUIRE(rt(errand({"exit", "3"})).status == 3);
  Process cut_off = start_waiting_job(*this);
  REQUIRE(rt({"stop"}).status == 0);
  cut_off.wait();
  start_head();

  const Json::Array jobs = json({"job", "list"}).items();
  REQUIRE(jobs.size() == 3);
  CHECK(jobs[0]["name"].text() == "first");
  CHECK(jobs[0]["state"].text() == "succeeded");
  CHECK(jobs[0]["argv"].items().back().text() == "kept");
  CHECK(jobs[1]["state"].text() == "failed");
  CHECK(jobs[1]["exit_code"].integer() == 3);
  CHECK(jobs[2]["state"].text() == "stopped");
  CHECK(rt({"job", "logs", "1"}).out == "[kept]");
  CHECK(rt({"job", "logs", "1"}).err == "to stderr");
  REQUIRE(rt({"job", "library", "1", "-o", "again.so"}).status == 0);
  CHECK((read_file(path("again.so")) == read_file(ERRAND)));
  CHECK(rt({"submit", "again.so", "--", "exit", "0"}).status == 0);
  CHECK(job_status(*this, 4)["name"].text() == "again.so");
}

TEST_CASE_FIXTURE(Head, "a job's environment is written nowhere in the home") {
  const std::string value = "a-value-that-must-not-be-stored";
  REQUIRE(rt(errand({"exit", "0"}, {"--env", "GIVEN=" + value}), {{"RT_TEST_VALUE", value}}).status == 0);
  REQUIRE(rt({"stop"}).status == 0);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(home())) {
    if (entry.is_regular_file()) CHECK_FALSE(contains(read_file(entry.path()), value));
  }
}

TEST_CASE_FIXTURE(Head, "a job is followed, stopped and deleted from another terminal") {
  Process submitter = start_waiting_job(*this);
  CHECK(rt({"job", "logs", "1"}).out == "waiting\n");
  Process follower = rt_in_background({"job", "logs", "-f", "1"});
  REQUIRE(follower.wait_for_output("waiting"));
  check_error(rt({"job", "delete", "1"}), "still running");
  CHECK(follower.running());

  CHECK(rt({"job", "stop", "1"}).status == 0);
  CHECK(job_status(*this, 1)["state"].text() == "stopped");
  check_error(submitter.wait(), "rt job stop", job_status(*this, 1)["exit_code"].integer());
  CHECK(follower.wait().status == 0);

  CHECK(rt({"job", "delete", "1"}).status == 0);
  CHECK(wait_until([&] { return !std::filesystem::exists(home() + "/logs/job-1.log"); }));
  for (const char* action : {"status", "logs", "stop", "delete", "library"}) {
    check_error(rt({"job", action, "1"}), "there is no job 1");
  }
}

TEST_CASE_FIXTURE(Head, "names cannot put control characters in a table") {
  const std::string name = "red\x1b[31m\nline";
  REQUIRE(rt(errand({"exit", "0", name}, {"--name", name})).status == 0);
  const Process submitter = start_waiting_job(*this, {"named", name});
  for (const Words& command : {Words{"job", "list"}, Words{"job", "status", "1"}, Words{"list", "actors"}}) {
    const Result result = rt(command);
    INFO(result);
    CHECK(contains(result.out, "red\\x1b[31m\\nline"));
    CHECK_FALSE(contains(result.out, "\x1b"));
  }
  CHECK(job_status(*this, 1)["name"].text() == name);
}

TEST_CASE_FIXTURE(Head, "every list is a JSON array, and may be narrowed to a job") {
  REQUIRE(rt(errand({"exit", "0"})).status == 0);
  const Process submitter = start_waiting_job(*this, {"named", "greeter"});
  for (const char* kind : {"nodes", "actors", "tasks", "groups", "objects"})
    CHECK(json({"list", kind}).is<Json::Array>());
  CHECK(json({"list", "actors", "--job", "2"}).items().size() == 1);
  CHECK(json({"list", "actors", "--job", "1"}).items().empty());
  check_error(rt({"list", "actors", "--job", "9"}), "there is no job 9");
}

}  // namespace
}  // namespace rt::test
