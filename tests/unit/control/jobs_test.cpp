#include "head.hpp"

namespace rt::control {
namespace {

TEST_CASE_FIXTURE(Head, "a repeated request gives the same job") {
  const AddJob request = job_request(add_node());
  const JobId first = ask<JobRecord>(request).id;
  CHECK(ask<JobRecord>(request).id == first);
  CHECK(job_ids().size() == 1);
}

TEST_CASE_FIXTURE(Head, "a job's first outcome stands") {
  const JobId id = add_job(add_node());
  ask(FinishJob{id, {JobState::failed, 3, "it broke"}, {.submitted = 5, .finished = 4, .failed = 1}});
  finish(id);
  restart();
  CHECK(job(id).outcome == JobOutcome{JobState::failed, 3, "it broke"});
  CHECK(job(id).tasks.finished == 4);
  CHECK(job(id).ended_ms > job(id).started_ms);
}

TEST_CASE_FIXTURE(Head, "a lost node's running jobs fail and say why, and no others do") {
  const Owner lost = add_node("a");
  const JobId ended = add_job(lost);
  const JobId running = add_job(lost);
  const JobId elsewhere = add_job(add_node("b"));
  finish(ended);
  step(NodeLost{lost});
  CHECK(job(running).outcome ==
        JobOutcome{JobState::failed, 1, "the raylet of node 1 went away while the job was running"});
  CHECK(job(ended).outcome.state == JobState::succeeded);
  CHECK(job(elsewhere).running());
}

TEST_CASE_FIXTURE(Head, "a job that was running when the head went away fails at the next start") {
  const JobId id = add_job(add_node());
  restart();
  CHECK(job(id).outcome == JobOutcome{JobState::failed, 1, "the head went away while the job was running"});
}

TEST_CASE_FIXTURE(Head, "a library is stored once, and goes with its last job") {
  const Owner node = add_node();
  const JobId first = add_job(node);
  const JobId second = add_job(node);
  restart();
  ask(DeleteJob{first});
  CHECK(libraries.size() == 1);
  ask(DeleteJob{second});
  CHECK(libraries.empty());
  CHECK(forgotten == std::vector{first, second});
}

TEST_CASE_FIXTURE(Head, "a running job cannot be deleted, and a deleted job's number is not used again") {
  const JobId id = add_job(add_node());
  ask<Refused>(DeleteJob{id});
  finish(id);
  ask(DeleteJob{id});
  ask<Nothing>(GetJob{id});
  restart();
  CHECK(add_job(add_node()) > id);
}

TEST_CASE("the history drops the jobs that ended first, and never a running one") {
  Head head({.ended_jobs = 2});
  const Owner node = head.add_node();
  const JobId long_job = head.add_job(node);
  for (int i = 0; i < 4; ++i) head.finish(head.add_job(node));
  CHECK(head.job_ids() == std::vector{long_job, JobId{4}, JobId{5}});
  head.finish(long_job);
  CHECK(head.job_ids() == std::vector{long_job, JobId{5}});
  CHECK(head.job_ids(1) == std::vector{JobId{5}});
}

TEST_CASE("the history is also bounded by the size of its libraries") {
  Head head({.stored_library_bytes = 25});
  const Owner node = head.add_node();
  for (const char letter : {'a', 'b', 'c'}) head.finish(head.add_job(node, std::string(10, letter)));
  CHECK(head.job_ids() == std::vector{JobId{2}, JobId{3}});
  CHECK(head.libraries.size() == 2);
}

TEST_CASE("the history keeps the start of a long command line") {
  Head head({.argv_bytes = 10});
  AddJob request = head.job_request(head.add_node());
  request.argv = {"job.so", "abcdefgh", "more"};
  CHECK(head.ask<JobRecord>(request).argv == std::vector<std::string>{"job.so", "abc..."});
}

TEST_CASE("past their bounds, nodes and running jobs are refused") {
  Head head({.running_jobs = 1, .nodes = 1});
  const Owner node = head.add_node("a");
  head.ask<Refused>(RegisterNode{{.name = "b"}});
  head.add_job(node);
  head.ask<Refused>(head.job_request(node));
}

}  // namespace
}  // namespace rt::control
