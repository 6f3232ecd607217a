#include "fixtures.hpp"

namespace rt::test {
namespace {

struct OneJobAtATime : Cluster {
  OneJobAtATime() : Cluster({"--max-running-jobs", "1"}) {}

  Process queue(const Node& node, const std::string& name, const Words& flags = {}) const {
    Process submitter = node.rt_in_background(chore({"here", "echo " + name + " >> order"}, flags));
    REQUIRE_MESSAGE(submitter.wait_for_output("is queued"), submitter.err());
    return submitter;
  }
};

TEST_CASE_FIXTURE(Cluster,
                  "all that a worker on another node printed arrives, before the news of its death") {
  add("a");
  const Result result = head.rt(chore({"crash", "a", "5000"}));
  CHECK(result.status != 0);
  CHECK(occurrences(result.out, " line ") == 5000);
  CHECK(contains(result.err, "unfinished\n"));
  CHECK(result.err.find("unfinished") < result.err.find("WorkerCrashed"));
  CHECK(contains(head.rt({"job", "logs", "1"}).out, "line 5000."));
}

TEST_CASE_FIXTURE(Cluster, "a job that is submitted on a joined node has its driver and its log there") {
  const Node a = add("a");
  check_says(check_success(a.rt(chore({"shell", "head", "echo from the head"}))), "from the head");
  CHECK(json({"job", "status", "1"})["node"].integer() == number(a.id()));
  CHECK(std::filesystem::exists(a.file("logs/job-1.log")));
  check_says(head.rt({"job", "logs", "1"}), "from the head");
}

TEST_CASE_FIXTURE(Cluster,
                  "a detached actor's job has a record and a log, and can be stopped like any other") {
  const Node a = add("a");
  check_success(a.rt(chore({"detach", "head"})));
  CHECK(json({"job", "status", "2"})["state"].text() == "running");
  check_success(head.rt(chore({"tell"})));
  Process follower = rt_in_background({"job", "logs", "2", "--follow"});
  CHECK_MESSAGE(follower.wait_for_output("the total is 7"), follower.err());
  check_success(rt({"job", "stop", "2"}));
  follower.wait();
  CHECK(json({"job", "status", "2"})["state"].text() == "stopped");
  check_failure(head.rt(chore({"tell"})), {"NotFound"});
}

TEST_CASE_FIXTURE(Cluster, "a drained node finishes its work, and then stops altogether") {
  const Node a = add("a");
  Process job = start_waiting(head, {"cue-on", "a", "go"});
  Process drain = rt_in_background({"drain", "a"});
  REQUIRE(becomes(head, "a", "draining"));
  write("go", "");
  check_says(check_success(job.wait()), "ran on a");
  check_success(drain.wait());
  CHECK(wait_until([&] { return a.processes().empty(); }));
  CHECK(becomes(head, "a", "dead"));
}

TEST_CASE_FIXTURE(Cluster, "a job whose home drains ends well, and the history says so") {
  const Node a = add("a");
  Process job = start_waiting(a, {"cue", "go"});
  const Process drain = rt_in_background({"drain", "a"});
  REQUIRE(becomes(head, "a", "draining"));
  write("go", "");
  check_success(job.wait());
  CHECK(wait_until([&] { return a.processes().empty(); }));
  CHECK(json({"job", "status", "1"})["state"].text() == "succeeded");
}

TEST_CASE_FIXTURE(OneJobAtATime, "queued jobs start by priority on whichever node, and can be stopped") {
  const Node a = add("a");
  Process first = start_waiting(head, {"cue", "go"});
  Process low = queue(head, "low");
  Process stopped = queue(a, "stopped");
  Process deserted = queue(head, "deserted");
  Process high = queue(a, "high", {"--priority", "5"});
  check_success(rt({"job", "stop", "3"}));
  check_failure(stopped.wait(), {"never left the queue"});
  deserted.signal(SIGKILL);
  CHECK(wait_until([&] { return json({"job", "status", "4"})["state"].text() == "stopped"; }));

  write("go", "");
  CHECK(occurrences(check_success(low.wait()).err, "is queued") == 1);
  check_success(high.wait());
  CHECK(read_file(path("order")) == "high\nlow\n");
}

}  // namespace
}  // namespace rt::test
