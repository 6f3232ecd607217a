#include <algorithm>
#include <thread>

#include "fixtures.hpp"
#include "service/sockets.hpp"

namespace rt::test {
namespace {

/// Kills the control store, and keeps its supervisor from restarting it while this object lives.
class Outage {
 public:
  explicit Outage(const Node& head) : supervisor_(head.service("rt-supervisor")) {
    REQUIRE(supervisor_ != 0);
    ::kill(supervisor_, SIGSTOP);
    REQUIRE(head.kill_service("rt-control"));
  }
  ~Outage() { ::kill(supervisor_, SIGCONT); }

 private:
  pid_t supervisor_;
};

bool log_says(const Node& node, const std::string& words) {
  return wait_until([&] { return contains(read_file(node.file("logs/raylet.log")), words); });
}

TEST_CASE_FIXTURE(Cluster, "a dead node is noticed within 5 s") {
  const Node a = add("a");
  Process job = start_waiting(head, {"cue-on", "a", "never"});
  a.kill();
  const Instant killed = Clock::now();
  CHECK(becomes(head, "a", "dead", 1, slack * 5s));
  check_failure(job.wait(slack * 5s), {"WorkerCrashed"});
  MESSAGE("its task had failed after ", seconds(Clock::now() - killed), " s");
}

TEST_CASE_FIXTURE(Cluster, "a node whose CPUs are saturated stays alive") {
  add("a");
  const unsigned tasks = std::min(100U, 8 * std::thread::hardware_concurrency());
  check_success(head.rt(chore({"spin", "a", std::to_string(tasks), "5"})));
  CHECK(becomes(head, "a", "alive", 1, 0s));
}

TEST_CASE_FIXTURE(Cluster,
                  "a node that is paused past the timeout is fenced, and joins as a new incarnation") {
  const Node a = add("a");
  Process job = start_waiting(a, {"cue-on", "a", "never"});
  const std::vector<ProcessEntry> before = a.processes();
  a.pause();
  CHECK(becomes(head, "a", "dead", 1, slack * 5s));
  a.resume();
  check_failure(job.wait(), {"fenced"});
  CHECK(becomes(head, "a", "alive", 2));
  for (const ProcessEntry& process : before)
    CHECK(is_alive(process.pid) == (process.name == "rt-supervisor"));
  check_success(head.rt(chore({"shell", "a", "true"})));
}

TEST_CASE_FIXTURE(Cluster, "a node of another cluster is fenced, even with the same token and number") {
  const Node a = add("a");
  Process job = start_waiting(a, {"cue", "never"});
  const std::string port = std::to_string(service::Endpoint::parse(head.address()).port);
  a.pause();
  check_success(rt({"stop"}));
  std::filesystem::remove_all(head.file("journal"));
  head.start({"--head", "--port", port, "--node-port", "0", "--dashboard-port", "0"});
  REQUIRE(add("b").id() == a.id());

  a.resume();
  check_failure(job.wait(), {"fenced", "cluster"});
  CHECK(becomes(head, "a", "alive"));
  CHECK(wait_until([&] { return number(a.id()) == 3; }));
  CHECK(becomes(head, "b", "alive"));
}

TEST_CASE_FIXTURE(Cluster,
                  "a job carries on while the control store is down, and names and history are whole after") {
  const Node a = add("a");
  check_success(head.rt(chore({"here", "true"})));
  Process lasting = start_waiting(head, {"outage", "a"});
  Process ending = start_waiting(a, {"cue", "down"});
  {
    const Outage outage(head);
    write("down", "");
    const bool has_carried_on = lasting.wait_for_output("carried on to 338350");
    CHECK_MESSAGE(has_carried_on, lasting.err());
    check_success(ending.wait());
    // By then the outage has been longer than a node may be silent.
    CHECK(log_says(a, "timed out"));
    CHECK(log_says(head, "timed out"));
  }
  CHECK(check_success(a.rt(chore({"tally"}))).out == "338350\n");
  write("end", "");
  check_success(lasting.wait());
  const Json history = json({"job", "list"});
  CHECK(history.items().size() == 4);
  for (const Json& job : history.items()) CHECK(job["state"].text() == "succeeded");
  CHECK(becomes(head, "a", "alive", 1));
  CHECK(becomes(head, "head", "alive", 1));
}

TEST_CASE_FIXTURE(Cluster, "a raylet that restarts while its head is away waits for it") {
  const Node a = add("a");
  const std::string port = std::to_string(service::Endpoint::parse(head.address()).port);
  check_success(rt({"stop"}));
  REQUIRE(a.kill_service("rt-raylet"));
  CHECK(log_says(a, "cannot join"));
  head.start({"--head", "--port", port, "--node-port", "0", "--dashboard-port", "0"});
  CHECK(becomes(head, "a", "alive", 2));
  CHECK(occurrences(read_file(a.file("logs/supervisor.log")), "restarting") == 1);
}

}  // namespace
}  // namespace rt::test
