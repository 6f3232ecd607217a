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

TEST_CASE_FIXTURE(Head, "a submission id names one job, until that leaves the history") {
  const Owner node = add_node();
  const auto request = [&] {
    AddJob add = job_request(node);
    add.submission_id = "mine";
    return add;
  };
  const JobId id = ask<JobRecord>(request()).id;
  finish(id);
  restart();
  CHECK(ask<JobRecord>(GetJob{{}, "mine"}).id == id);
  ask<Refused>(request());
  ask(DeleteJob{id});
  CHECK(ask<JobRecord>(request()).id != id);
}

TEST_CASE("a part of a job shares its turn, its files and its counts, and is not listed") {
  Head head({.admitted_jobs = 1});
  const Owner node = head.add_node();
  AddJob whole = head.job_request(node);
  whole.files = {"hash of files", "files"};
  const JobId parent = head.ask<JobRecord>(whole).id;
  const auto part = [&] {
    AddJob add = head.job_request(node, "part");
    add.parent = parent;
    return add;
  };
  const auto early = head.ask<JobRecord>(part());
  const auto late = head.ask<JobRecord>(part());
  CHECK_FALSE(early.queued);
  CHECK(early.files_hash == "hash of files");
  head.ask(FinishJob{early.id, {JobState::succeeded}, {.finished = 2}});
  head.restart();
  CHECK(head.job_ids() == std::vector{parent});
  head.ask(FinishJob{parent, {JobState::succeeded}, {.finished = 1}});
  head.ask<Refused>(part());
  head.ask(FinishJob{late.id, {JobState::stopped}, {.finished = 4}});
  CHECK(head.job(parent).tasks.finished == 7);
  CHECK(head.forgotten == std::vector{early.id, late.id});
  CHECK_FALSE(head.libraries.contains("hash of part"));
}

TEST_CASE("the many parts of one job push no other job out of the history") {
  Head head({.ended_jobs = 2});
  const Owner node = head.add_node();
  const JobId old = head.add_job(node);
  head.finish(old);
  const JobId sweep = head.add_job(node);
  for (int i = 0; i < 5; ++i) {
    AddJob part = head.job_request(node);
    part.parent = sweep;
    head.finish(head.ask<JobRecord>(part).id);
  }
  CHECK(head.job_ids() == std::vector{old, sweep});
  CHECK(head.forgotten.size() == 3);
}

TEST_CASE_FIXTURE(Head, "a lost node's running jobs fail and say why, and no others do") {
  const Owner lost = add_node("a");
  const JobId ended = add_job(lost);
  const JobId running = add_job(lost);
  const JobId elsewhere = add_job(add_node("b"));
  finish(ended);
  leave(lost);
  CHECK(job(running).outcome ==
        JobOutcome{JobState::failed, 1,
                   "the job's node, a, went away while the job was running: it left the cluster"});
  CHECK(job(ended).outcome.state == JobState::succeeded);
  CHECK(job(elsewhere).running());
}

TEST_CASE_FIXTURE(Head, "a working folder is stored as a library is") {
  AddJob request = job_request(add_node());
  request.files = {"hash of files", "files"};
  const JobId first = ask<JobRecord>(request).id;
  ++request.request_id;
  const JobId second = ask<JobRecord>(request).id;
  CHECK(job(second).files_hash == "hash of files");
  for (const JobId id : {first, second}) {
    CHECK(libraries.size() == 2);
    finish(id);
    ask(DeleteJob{id});
  }
  CHECK(libraries.empty());
}

TEST_CASE_FIXTURE(Head, "a library is stored once, and goes with its last job") {
  const Owner node = add_node();
  const JobId first = add_job(node);
  const JobId second = add_job(node);
  restart();
  finish(first);
  finish(second);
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
  head.ask<Refused>(RegisterNode{{"b", "b"}});
  head.add_job(node);
  head.ask<Refused>(head.job_request(node));
}

struct Queue : Head {
  Queue() : Head({.admitted_jobs = 1}) {}

  JobId enqueue(int32_t priority) {
    AddJob request = job_request(node);
    request.priority = priority;
    const auto added = ask<JobRecord>(request);
    CHECK(added.queued);
    return added.id;
  }

  Owner node = add_node();
  Owner other = add_node("other");
  JobId running = add_job(other);
};

TEST_CASE_FIXTURE(Queue,
                  "queued jobs are admitted one at a time by priority and then age, across a restart") {
  const JobId low = enqueue(INT32_MIN);
  const JobId older = enqueue(0);
  const JobId newer = enqueue(0);
  const JobId urgent = enqueue(5);
  restart();
  for (const JobId next : {urgent, older, newer, low}) {
    CHECK(job(next).queued);
    finish(running);
    CHECK_FALSE(job(next).queued);
    running = next;
  }
}

TEST_CASE_FIXTURE(Queue,
                  "a queued job can be stopped, which frees no turn, and a dead node's turn is freed") {
  const JobId stopped = enqueue(1);
  const JobId waiting = enqueue(0);
  ask(FinishJob{stopped, {JobState::stopped}});
  CHECK_FALSE(job(stopped).queued);
  CHECK(job(waiting).queued);
  leave(other);
  CHECK_FALSE(job(waiting).queued);
}

TEST_CASE_FIXTURE(Queue, "a detached job takes no turn, and a higher limit counts from the next start") {
  const JobId detached =
      ask<talk::Named>(node, talk::Claim{"d", {{node, 1}, "", running}, true}).holder.value().job;
  CHECK_FALSE(job(detached).queued);
  const JobId first = enqueue(0);
  const JobId second = enqueue(0);
  finish(running);
  CHECK_FALSE(job(first).queued);
  bounds.admitted_jobs = 2;
  restart();
  CHECK_FALSE(job(second).queued);
}

}  // namespace
}  // namespace rt::control
