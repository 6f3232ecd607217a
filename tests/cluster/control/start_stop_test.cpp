#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <filesystem>
#include <set>

#include "fixtures.hpp"

namespace rt::test {
namespace {

std::string port_of(const Json& address) { return address.text().substr(address.text().rfind(':') + 1); }

TEST_CASE_FIXTURE(Sandbox, "start says how to submit and stop, and stop leaves no process") {
  const Result started = rt({"start", "--head", "--port", "0"});
  INFO(started);
  REQUIRE(started.status == 0);
  CHECK(contains(started.out, "rt submit"));
  CHECK(contains(started.out, "rt stop"));
  CHECK(contains(started.out, json({"status"})["address"].text()));
  CHECK(rt({"stop"}).status == 0);
  CHECK(is_clean(*this));
  CHECK(contains(rt({"stop"}).out, "No cluster is running"));
  check_error(rt({"status"}), "rt start --head");
}

TEST_CASE("eight heads start at once, each on ports of its own") {
  const std::array<Sandbox, 8> boxes{Sandbox(), Sandbox(), Sandbox(), Sandbox(),
                                     Sandbox(), Sandbox(), Sandbox(), Sandbox()};
  std::vector<Process> starts;
  starts.reserve(boxes.size());
  for (const Sandbox& box : boxes) starts.push_back(box.rt_in_background({"start", "--head", "--port", "0"}));
  for (Process& start : starts) REQUIRE(start.wait().err == "");
  std::set<std::string> ports;
  for (const Sandbox& box : boxes) {
    const Json status = box.json({"status"});
    ports.insert({port_of(status["address"]), port_of(status["dashboard_url"])});
    CHECK(box.rt(errand({"exit", "0"})).status == 0);
  }
  CHECK(ports.size() == 16);
}

TEST_CASE_FIXTURE(Sandbox, "of several starts in one home, one wins and the others say so") {
  std::vector<Process> starts;
  starts.reserve(4);
  for (int i = 0; i < 4; ++i) starts.push_back(rt_in_background({"start", "--head", "--port", "0"}));
  int winners = 0;
  for (Process& start : starts) {
    const Result result = start.wait();
    result.status == 0 ? void(++winners) : check_error(result, "already running");
  }
  CHECK(winners == 1);
  CHECK(rt({"status"}).status == 0);
}

TEST_CASE_FIXTURE(Sandbox, "a taken port fails at once, is named, and leaves nothing behind") {
  const service::Listening taken = service::listen_on({"127.0.0.1", 0}, "--port");
  const std::string port = std::to_string(taken.endpoint.port);
  check_error(rt({"start", "--head", "--port", port, "--node-port", "0", "--dashboard-port", "0"}),
              "port " + port);
  check_error(rt({"start", "--head", "--port", "0", "--dashboard-port", port}), "--dashboard-port");
  CHECK(is_clean(*this));
  CHECK_FALSE(std::filesystem::exists(home() + "/cluster.json"));
  start_head();
}

TEST_CASE_FIXTURE(Head, "a head can start again at once on the ports that it had") {
  const Json before = json({"status"});
  REQUIRE(rt({"stop"}).status == 0);
  start_head({"--port", port_of(before["address"]), "--node-port",
              port_of(before["nodes"].items().at(0)["address"]), "--dashboard-port",
              port_of(before["dashboard_url"])});
  const Json after = json({"status"});
  CHECK(after["address"].text() == before["address"].text());
  CHECK(after["cluster_id"].text() == before["cluster_id"].text());
  CHECK(after["epoch"].integer() == before["epoch"].integer() + 1);
}

TEST_CASE("a home of 200 characters with spaces works, and is closed to other users") {
  const Sandbox box("a home with spaces " + std::string(190, 'x'));
  box.start_head();
  CHECK(box.rt(errand({"echo", "a"})).out == "[a]");
  for (const char* name : {"", "/token", "/http-token"}) {
    struct stat info {};
    REQUIRE(::stat((box.home() + name).c_str(), &info) == 0);
    CHECK((info.st_mode & 077) == 0);
  }
  CHECK(box.rt({"stop"}).status == 0);
  CHECK(is_clean(box));
}

TEST_CASE_FIXTURE(Head, "stop ends its own cluster and its jobs, and no other") {
  const Head other;
  const Process other_job = start_waiting_job(other);
  Process own_job = start_waiting_job(*this, {"daemon"});
  CHECK(rt({"stop"}).status == 0);
  const Result ended = own_job.wait();
  CHECK(ended.status != 0);
  CHECK(contains(ended.err, "stopped"));
  CHECK(is_clean(*this));
  CHECK(job_status(other, 1)["state"].text() == "running");
}

TEST_CASE_FIXTURE(Sandbox, "stop leaves alone a process that has the pid of a dead cluster") {
  const Process bystander({"sleep", "600"}, options());
  write("home/lock", "");
  write("home/cluster.json",
        fmt::format(R"({{"version": 1, "pid": {}, "address": "127.0.0.1:0", "dashboard_url": ""}})",
                    bystander.pid()));
  CHECK(contains(rt({"stop"}).out, "No cluster is running"));
  CHECK(bystander.running());
  start_head();
}

TEST_CASE_FIXTURE(Sandbox, "with --block the head stays in the foreground until it is signalled") {
  Process head = rt_in_background({"start", "--head", "--port", "0", "--block"});
  REQUIRE(head.wait_for_output("rt stop"));
  CHECK(only_process(*this, "rt-supervisor") == head.pid());
  CHECK(rt(errand({"exit", "0"})).status == 0);
  head.signal(SIGTERM);
  CHECK(head.wait().status == 0);
  CHECK(is_clean(*this));
}

TEST_CASE_FIXTURE(Sandbox, "a service's start-up error is the command's, and leaves nothing behind") {
  check_error(rt({"start", "--head", "--port", "0", "--num-cpus", "1", "--system-cpus", "1"}),
              "--system-cpus is 1");
  check_error(rt(errand({"exit", "0"}, {"--num-cpus", "1", "--system-cpus", "1"})), "--system-cpus is 1");
  write("home/journal/FORMAT", "99\n");
  check_error(rt({"start", "--head", "--port", "0"}), "has format 99");
  check_error(rt({"start", "--head", "--port", "0", "--block"}), "has format 99");
  CHECK(is_clean(*this));
}

TEST_CASE_FIXTURE(Head, "an idle head wakes for its heartbeats, and polls nothing") {
  constexpr int64_t max_wakeups_a_second = 60;
  const auto wakeups = [this] {
    const std::string key = "\nvoluntary_ctxt_switches:";
    int64_t count = 0;
    for (const ProcessEntry& process : processes()) {
      const std::string threads = fmt::format("/proc/{}/task/", process.pid);
      for (const std::string& thread : list_folder(threads)) {
        const std::string status = try_read_file(threads + thread + "/status").value_or("");
        if (const size_t at = status.find(key); at != std::string::npos)
          count += std::stoll(status.substr(at + key.size()));
      }
    }
    return count;
  };
  CHECK(wait_until([&] {
    const int64_t before = wakeups();
    return !wait_until([&] { return wakeups() - before > max_wakeups_a_second; }, 1s);
  }));
}

}  // namespace
}  // namespace rt::test
