#include <fmt/core.h>

#include "base/text.hpp"
#include "client.hpp"

namespace rt::test {
namespace {

TEST_CASE_FIXTURE(Dashboard, "the dashboard serves nothing but its health without its token") {
  const Process submitter = start_waiting_job(*this);
  const std::string cluster_token(trim(read_file(home() + "/token")));
  CHECK(url.starts_with("http://127.0.0.1:"));
  for (const char* line :
       {"GET /", "GET /metrics", "GET /api/rt/jobs/1/log", "POST /api/rt/jobs/1/stop", "POST /api/jobs/",
        "GET /api/jobs/1/logs/tail", "DELETE /api/jobs/1", "OPTIONS /", "GET /unknown", "GET /%zz",
        "POST /api/healthz", "GET /api/healthz/../rt/status", "GET /sign-in/x/../../api/jobs/"}) {
    CAPTURE(line);
    CHECK(send(line).status == 401);
    for (const std::string& token : {std::string(64, '0'), bearer.substr(1), bearer + "0", cluster_token})
      CHECK(send(line, "Authorization: Bearer " + token + "\r\n").status == 403);
  }
  CHECK(send("GET /api/rt/status?token=" + bearer).status == 401);
  CHECK(send("GET /api/rt/status", "Authorization: bearer " + bearer + "\r\n").status == 200);
  CHECK(send("GET /api/healthz").json()["status"].text() == "ok");
  CHECK(job_status(*this, 1)["state"].text() == "running");
}

TEST_CASE("a foreign Host or Origin is refused, even with the token") {
  const Dashboard dashboard({"--dashboard-name", "RT.test"});
  const auto status = [&](const std::string& headers) {
    return dashboard.send("GET /api/rt/jobs", dashboard.credentials + headers + "\r\n").status;
  };
  for (const char* own : {"localhost", "127.0.0.1:1", "[::1]:8265", "[::1]", "rt.test:443", "LOCALHOST"})
    CHECK_MESSAGE(status(fmt::format("Host: {}", own)) == 200, own);
  for (const char* foreign : {"", "other.test", "127.0.0.1.other.test", "localhost@other.test", "192.0.2.7",
                              "localhost:x", "localhost\r\nHost: localhost"})
    CHECK_MESSAGE(status(fmt::format("Host: {}", foreign)) == 403, foreign);
  CHECK(status(fmt::format("Origin: http://127.0.0.1:{}", dashboard.port)) == 200);
  for (const char* foreign : {"null", "http://other.test", "http://127.0.0.1:1", "http://127.0.0.1"})
    CHECK_MESSAGE(status(fmt::format("Origin: {}", foreign)) == 403, foreign);
  CHECK(dashboard.send("GET /api/healthz", "Host: other.test\r\n").status == 403);
}

TEST_CASE_FIXTURE(Dashboard, "a bad request gets its own status, and the dashboard carries on") {
  const pid_t dashboard = only_process(*this, "rt-dashboard");
  const std::vector<std::pair<std::string, int>> cases{{"GET /api/unknown", 404},
                                                       {"GET /api/rt/jobs/x", 404},
                                                       {"GET /api/rt/jobs/7", 404},
                                                       {"GET /api/rt/jobs/7/stop", 405},
                                                       {"POST /api/rt/status", 405},
                                                       {"GET /api/rt/tasks?limit=-1", 400},
                                                       {"GET /api/rt/tasks?limit=1&limit=2", 400},
                                                       {"POST /api/rt/nodes/1/drain?within_ms=x", 400},
                                                       {"POST /api/rt/nodes/1/drain", 409},
                                                       {"GET /api/rt/%zz", 400},
                                                       {"GET /api//rt/status", 400},
                                                       {"GET /api/x/%2e%2e/rt/status", 400},
                                                       {"GET /api%2Frt/status", 400},
                                                       {"GET /api/rt/status%00", 400},
                                                       {"GET http://localhost/api/rt/status", 400},
                                                       {"GET /api/jobs/7/logs/tail", 400},
                                                       {"GET /" + std::string(3000, 'a'), 414}};
  for (const auto& each : cases) CHECK_MESSAGE(call(each.first).status == each.second, each.first);
  CHECK(call("POST /api/rt/jobs/7/stop", "a body").status == 413);
  CHECK(call("POST /api/jobs/", std::string(4'000'000, ' ')).status == 413);
  CHECK(send("PUT /api/packages/gcs/a.zip", credentials + "Content-Length: 1000000000\r\n").status == 413);
  CHECK(send("GET /api/healthz", "Padding: " + std::string(200'000, 'a') + "\r\n").status != 200);
  CHECK(send("not HTTP\r\n\r\n").status >= 400);
  CHECK(call("GET /api/healthz").status == 200);
  CHECK(is_alive(dashboard));
}

TEST_CASE_FIXTURE(Dashboard, "a request of unclear length is refused, and nothing after it is read") {
  for (const char* framing :
       {"Transfer-Encoding: chunked", "Transfer-Encoding: identity",
        "Content-Length: 5\r\nTransfer-Encoding: chunked", "Content-Length: 5\r\nContent-Length: 0",
        "Content-Length: +5", "Content-Length: -1"}) {
    CAPTURE(framing);
    Connection connection(port);
    connection.send(request("POST /api/jobs/", credentials + framing + "\r\n") + "0\r\n\r\n" +
                    request("GET /api/healthz", ""));
    CHECK(connection.receive().status == 400);
    CHECK(connection.receive().status == 0);
  }
}

TEST_CASE_FIXTURE(Dashboard,
                  "strangers who hold connections make way, and a client with the token does not") {
  const std::string id = submit("until [ -e " + path("go") + " ]; do sleep 0.05; done; echo done");
  Connection follower = tail(id);
  std::vector<Connection> idlers;
  for (int i = 0; i < 600; ++i)
    idlers.emplace_back(port).send(i % 2 == 0 ? "" : "GET / HTTP/1.1\r\nHost: loc");
  CHECK(call("GET /api/rt/status").status == 200);
  CHECK(idlers.front().is_closed_within(0s));
  write("go", "");
  CHECK(follower.receive_frames() == Words{"done\n"});
}

TEST_CASE_FIXTURE(Dashboard,
                  "a client that never ends its headers is dropped, and holds nobody up meanwhile") {
  const Connection slow(port);
  slow.send("GET /api/healthz HTTP/1.1\r\nHost: loc");
  Connection uploader(port);
  uploader.send(request("POST /api/jobs/", credentials + "Content-Length: 21\r\n") + R"({"entrypoint")");
  CHECK(call("GET /api/rt/status").status == 200);
  CHECK(slow.is_closed_within(patience));
  uploader.send(R"(:"true"})");
  CHECK(uploader.receive().status == 200);
}

TEST_CASE_FIXTURE(Dashboard, "the dashboard outlives a control store that is killed") {
  const pid_t dashboard = only_process(*this, "rt-dashboard");
  REQUIRE(call("GET /api/rt/status").status == 200);
  ::kill(only_process(*this, "rt-control"), SIGKILL);
  CHECK(call("GET /api/rt/status").status == 200);
  CHECK(is_alive(dashboard));
}

TEST_CASE_FIXTURE(Dashboard, "neither token is in a command line, a log or a command's output") {
  REQUIRE(rt(errand({"exit", "0"})).status == 0);
  await_end(submit("env"));
  std::string visible =
      rt({"status", "--json"}).out + rt({"dashboard"}).out + read_file(home() + "/cluster.json");
  for (const std::string& log : list_folder(home() + "/logs"))
    visible += try_read_file(home() + "/logs/" + log).value_or("");
  for (const ProcessEntry& process : processes()) {
    visible += try_read_file(fmt::format("/proc/{}/cmdline", process.pid)).value_or("");
  }
  CHECK_FALSE(contains(visible, bearer));
  CHECK_FALSE(contains(visible, trim(read_file(home() + "/token"))));
}

}  // namespace
}  // namespace rt::test
