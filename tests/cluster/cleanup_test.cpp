#include <csignal>

#include "base/text.hpp"
#include "cluster/jobs.hpp"

using namespace rt::test;

namespace {

const Words node_flags{"--num-cpus", "2", "--num-gpus", "1"};

/// Returns once the job holds all that it will, and gives the driver's pid.
pid_t await_holding(const Sandbox& box, const Process& job) {
  REQUIRE(job.wait_for_output("holding"));
  REQUIRE(wait_until([&] { return box.processes_named("sleep").size() == 4 && job.out().ends_with('\n'); }));
  return std::stoi(job.out().substr(job.out().find(' ')));
}

void check_nothing_is_held(const Sandbox& box) {
  CHECK(wait_until([&] { return box.processes_named("sleep").empty(); }));
  CHECK(wait_until([&] { return box.rt({"list", "objects", "--json"}).out.starts_with("[]"); }));
  CHECK(wait_until([&] { return box.processes_named("rt-worker").size() <= 3; }));
  CHECK(box.rt(scenario("hold-and-return")).status == 0);
}

long resident_kib(pid_t pid) {
  const std::string status = rt::read_file("/proc/" + std::to_string(pid) + "/status");
  return std::stol(status.substr(status.find("VmRSS:") + 6));
}

}  // namespace

TEST_CASE("a job that returns leaves no process by the time that submit does") {
  const Sandbox box;
  box.start_head(node_flags);
  CHECK(box.rt(scenario("hold-and-return")).status == 0);
  CHECK(box.processes_named("sleep").empty());
  CHECK(box.processes_named("rt-worker").size() <= 3);
}

TEST_CASE("the lists show what a job holds and why it waits") {
  const Sandbox box;
  box.start_head(node_flags);
  const Process job = box.rt_in_background(scenario("hold"));
  await_holding(box, job);
  const rt::Json tasks = box.json({"list", "tasks"});
  REQUIRE(tasks.items().size() == 2);
  CHECK(tasks.items()[0]["state"].text() == "running");
  CHECK(tasks.items()[1]["detail"].text().starts_with("waits for 1 CPU and 1 GPU, held by 1 `"));
  CHECK(box.json({"list", "actors"}).items().at(0)["name"].text() == "parent");
  CHECK(box.json({"list", "groups"}).items().at(0)["resources"].text() == "0.5 CPUs");
  CHECK(box.json({"list", "objects"}).items().at(0)["bytes"].integer() == (1 << 20) + 8);
}

TEST_CASE("however a job ends, it frees all that it held") {
  const Sandbox box;
  box.start_head(node_flags);
  const Words shared_memory_before = list_folder("/dev/shm");
  Process job = box.rt_in_background(scenario("hold"));
  const pid_t driver = await_holding(box, job);
  int expected_status = 128 + SIGKILL;
  SUBCASE("Ctrl-C") {
    job.signal(SIGINT);
    expected_status = 128 + SIGINT;
  }
  SUBCASE("SIGKILL of the submitter") { job.signal(SIGKILL); }
  SUBCASE("SIGKILL of the driver") { ::kill(driver, SIGKILL); }
  SUBCASE("SIGKILL of the raylet") {
    ::kill(box.processes_named("rt-raylet").at(0), SIGKILL);
    expected_status = 1;
  }
  CHECK(job.wait().status == expected_status);
  CHECK(wait_until([&] { return !is_alive(driver); }));
  check_nothing_is_held(box);
  CHECK(list_folder("/dev/shm") == shared_memory_before);
}

TEST_CASE("SIGKILL of a private cluster's submitter leaves nothing at all") {
  const Sandbox box;
  Process job = box.rt_in_background(scenario("hold", node_flags));
  await_holding(box, job);
  job.signal(SIGKILL);
  job.wait();
  CHECK(wait_until([&] { return box.processes().empty() && list_folder(box.temporary()).empty(); }));
}

TEST_CASE("a driver that submits without end is slowed down, and memory stays bounded") {
  const Sandbox box;
  box.start_head({"--num-cpus", "2", "--submit-budget", "2MiB"});
  const pid_t raylet = box.processes_named("rt-raylet").at(0);
  const long before_kib = resident_kib(raylet);
  const Process job = box.rt_in_background(scenario("flood"));
  REQUIRE(job.wait_for_output("--submit-budget"));
  CHECK(contains(job.out(), "submitted 1400\n"));
  CHECK_FALSE(contains(job.out(), "submitted 1600\n"));
  CHECK(resident_kib(raylet) - before_kib < 16 * 1024);
}
