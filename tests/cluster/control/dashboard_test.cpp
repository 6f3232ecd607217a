#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "base/text.hpp"
#include "fixtures.hpp"
#include "service/process.hpp"

namespace rt::test {
namespace {

/// The dashboard of a head that the test started, spoken to in raw HTTP.
struct Dashboard : Head {
  /// The status of the answer, or 0 if the server hung up without one.
  int send(const std::string& request) const {
    const Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    REQUIRE(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    ::send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL);
    REQUIRE(service::wait_readable(socket.get(), Clock::now() + patience));
    std::array<char, 64> answer{};
    if (::read(socket.get(), answer.data(), answer.size() - 1) <= 0) return 0;
    return std::stoi(split(answer.data(), ' ').at(1));
  }

  int call(const std::string& line, const std::string& token, const std::string& headers = "") const {
    const std::string credentials = token.empty() ? "" : "Authorization: Bearer " + token + "\r\n";
    return send(fmt::format("{} HTTP/1.1\r\nHost: 127.0.0.1\r\n{}{}\r\n", line, credentials, headers));
  }

  std::string url = json({"status"})["dashboard_url"].text();
  uint16_t port = std::stoi(url.substr(url.rfind(':') + 1));
  std::string bearer{trim(read_file(home() + "/http-token"))};
};

TEST_CASE_FIXTURE(Dashboard, "the dashboard serves nothing without its token") {
  const Process submitter = start_waiting_job(*this);
  const std::string cluster_token(trim(read_file(home() + "/token")));
  CHECK(url.starts_with("http://127.0.0.1:"));
  for (const char* line : {"GET /api/healthz", "GET /api/rt/status", "GET /api/rt/jobs",
                           "GET /api/rt/jobs/1/log", "POST /api/rt/jobs/1/stop", "POST /api/rt/nodes/1/drain",
                           "DELETE /api/rt/jobs/1", "OPTIONS /", "GET /unknown"}) {
    CAPTURE(line);
    for (const std::string& token : {std::string(), std::string(64, '0'), bearer.substr(1), cluster_token}) {
      CHECK(call(line, token) == 401);
    }
  }
  CHECK(call("GET /api/healthz?token=" + bearer, "") == 401);
  CHECK(call("GET /api/healthz", bearer) == 200);
  CHECK(job_status(*this, 1)["state"].text() == "running");
}

TEST_CASE_FIXTURE(Dashboard, "a bad request gets its own status, and the dashboard carries on") {
  const pid_t dashboard = only_process(*this, "rt-dashboard");
  CHECK(call("GET /unknown", bearer) == 404);
  CHECK(call("GET /api/rt/jobs/x", bearer) == 404);
  CHECK(call("GET /api/rt/jobs/7", bearer) == 404);
  CHECK(call("GET /api/rt/jobs/7/stop", bearer) == 405);
  CHECK(call("POST /api/rt/status", bearer) == 405);
  CHECK(call("GET /api/rt/tasks?limit=-1", bearer) == 400);
  CHECK(call("GET /api/rt/nodes/1/drain", bearer) == 405);
  CHECK(call("POST /api/rt/nodes/1/drain?within_ms=x", bearer) == 400);
  CHECK(call("POST /api/rt/nodes/1/drain", bearer) == 409);
  CHECK(call("GET /api/rt/%zz", bearer) == 400);
  CHECK(call("GET /" + std::string(3000, 'a'), bearer) == 414);
  CHECK(call("POST /api/rt/jobs/7/stop", bearer, "Content-Length: 1000000000\r\n") == 413);
  CHECK(call("POST /api/rt/jobs/7/stop", bearer, "Transfer-Encoding: chunked\r\n") == 413);
  CHECK(call("GET /api/healthz", bearer, "Padding: " + std::string(200'000, 'a') + "\r\n") != 200);
  CHECK(send("not HTTP\r\n\r\n") != 200);
  CHECK(call("GET /api/healthz", bearer) == 200);
  CHECK(is_alive(dashboard));
}

TEST_CASE_FIXTURE(Dashboard, "the dashboard outlives a control store that is killed") {
  const pid_t dashboard = only_process(*this, "rt-dashboard");
  REQUIRE(call("GET /api/rt/status", bearer) == 200);
  ::kill(only_process(*this, "rt-control"), SIGKILL);
  CHECK(call("GET /api/rt/status", bearer) == 200);
  CHECK(is_alive(dashboard));
}

TEST_CASE_FIXTURE(Dashboard, "neither token is in a command line, a log or a command's output") {
  REQUIRE(rt(errand({"exit", "0"})).status == 0);
  std::string visible = rt({"status", "--json"}).out + read_file(home() + "/cluster.json");
  for (const std::string& log : list_folder(home() + "/logs")) visible += read_file(home() + "/logs/" + log);
  for (const ProcessEntry& process : processes()) {
    visible += try_read_file(fmt::format("/proc/{}/cmdline", process.pid)).value_or("");
  }
  CHECK_FALSE(contains(visible, bearer));
  CHECK_FALSE(contains(visible, trim(read_file(home() + "/token"))));
}

}  // namespace
}  // namespace rt::test
