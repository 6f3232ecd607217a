#include "fixtures.hpp"

namespace rt::test {
namespace {

TEST_CASE_FIXTURE(Head, "a killed raylet is restarted, after all that it had started is killed") {
  Process submitter = start_waiting_job(*this, {"daemon"});
  REQUIRE(wait_until([&] { return processes_named("sleep").size() == 1; }));
  const std::vector<pid_t> workers = processes_named("rt-worker");
  ::kill(only_process(*this, "rt-raylet"), SIGKILL);
  check_error(submitter.wait(), "raylet");

  CHECK(rt(errand({"exit", "0"})).status == 0);
  CHECK(processes_named("sleep").empty());
  for (pid_t worker : workers) CHECK_FALSE(is_alive(worker));
  CHECK(job_status(*this, 1)["state"].text() == "failed");
  CHECK(contains(job_status(*this, 1)["message"].text(), "raylet"));
  CHECK(json({"list", "nodes"}).items().at(0)["incarnation"].integer() == 2);
  CHECK(contains(read_file(home() + "/logs/supervisor.log"), "rt-raylet was killed by SIGKILL"));
}

TEST_CASE_FIXTURE(Head,
                  "a killed control store comes back with all that it had answered, and jobs carry on") {
  REQUIRE(rt(errand({"exit", "3"})).status == 3);
  Process submitter = start_waiting_job(*this, {"named", "greeter"});
  Process follower = rt_in_background({"job", "logs", "-f", "2"});
  REQUIRE(follower.wait_for_output("waiting"));
  ::kill(only_process(*this, "rt-control"), SIGKILL);
  CHECK(json({"status"})["epoch"].integer() == 2);
  CHECK(job_status(*this, 1)["exit_code"].integer() == 3);
  CHECK(job_status(*this, 2)["state"].text() == "running");
  CHECK(rt(errand({"greet", "greeter"})).status == 0);

  CHECK(follower.running());
  submitter.signal(SIGINT);
  CHECK(submitter.wait().status == 130);
  CHECK(job_status(*this, 2)["state"].text() == "stopped");
  CHECK(follower.wait().status == 0);
}

TEST_CASE_FIXTURE(Head, "a control store that was paused past the timeout declares no node dead") {
  Process submitter = start_waiting_job(*this);
  const pid_t control = only_process(*this, "rt-control");
  ::kill(control, SIGSTOP);
  CHECK_FALSE(wait_until([&] { return !submitter.running(); }, 4500ms));
  ::kill(control, SIGCONT);
  CHECK(rt(errand({"exit", "0"})).status == 0);
  CHECK(job_status(*this, 1)["state"].text() == "running");
}

TEST_CASE_FIXTURE(Head, "a killed dashboard comes back, and running jobs do not notice") {
  const Process submitter = start_waiting_job(*this);
  const pid_t killed = only_process(*this, "rt-dashboard");
  ::kill(killed, SIGKILL);
  REQUIRE(wait_until([&] { return !is_alive(killed) && processes_named("rt-dashboard").size() == 1; }));
  CHECK(job_status(*this, 1)["state"].text() == "running");
}

TEST_CASE_FIXTURE(Sandbox, "a service that keeps dying ends the cluster, which says why") {
  Process head = rt_in_background({"start", "--head", "--port", "0", "--block"});
  REQUIRE(head.wait_for_output("rt stop"));
  REQUIRE(wait_until([&] {
    for (pid_t dashboard : processes_named("rt-dashboard")) ::kill(dashboard, SIGKILL);
    return !head.running();
  }));
  check_error(head.wait(), "rt-dashboard was restarted 10 times");
  CHECK(is_clean(*this));
}

TEST_CASE_FIXTURE(Head,
                  "the services and their jobs die with the supervisor, and the home can be used again") {
  Process submitter = start_waiting_job(*this, {"daemon"});
  ::kill(only_process(*this, "rt-supervisor"), SIGKILL);
  CHECK(submitter.wait().status != 0);
  CHECK(wait_until([&] { return is_clean(*this); }));
  start_head();
}

TEST_CASE_FIXTURE(Sandbox,
                  "a private cluster ends, and removes its folder, however its command or raylet dies") {
  Process submitter = start_waiting_job(*this, {"daemon"});
  REQUIRE(list_folder(temporary()).size() == 1);
  CHECK(processes_named("rt-dashboard").empty());
  SUBCASE("the command is killed") { submitter.signal(SIGKILL); }
  SUBCASE("the command's whole group is killed") { ::kill(-submitter.pid(), SIGKILL); }
  SUBCASE("the raylet is killed") {
    ::kill(only_process(*this, "rt-raylet"), SIGKILL);
    check_error(submitter.wait(), "rt-raylet was killed by SIGKILL");
  }
  CHECK(wait_until([&] { return is_clean(*this); }));
}

}  // namespace
}  // namespace rt::test
