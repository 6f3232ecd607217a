#include <filesystem>

#include "base/text.hpp"
#include "client.hpp"

namespace rt::test {
namespace {

std::string new_link(const Dashboard& dashboard) {
  const Json links = dashboard.json({"dashboard"});
  REQUIRE(links["url"].text() == dashboard.url);
  return links["sign_in_url"].text().substr(dashboard.url.size());
}

/// NAME=VALUE.
std::string sign_in(const Dashboard& dashboard) {
  return split(dashboard.send("GET " + new_link(dashboard)).headers.at("Set-Cookie"), ';').front();
}

std::string with(const std::string& cookies) { return "Cookie: " + cookies + "\r\n"; }

TEST_CASE_FIXTURE(Dashboard, "a link signs one browser in, once, even across a restart") {
  const std::string link = new_link(*this);
  const std::string spare = new_link(*this);
  Connection checker(port);
  checker.send(request("HEAD " + link, "") + "not HTTP\r\n\r\n");
  REQUIRE(checker.is_closed_within(patience));

  const Reply first = send("GET " + link);
  CHECK(first.status == 303);
  CHECK(first.headers.at("Location") == "/");
  CHECK(contains(first.headers.at("Set-Cookie"), "; HttpOnly; SameSite=Lax"));
  const std::string cookie = with(split(first.headers.at("Set-Cookie"), ';').front());
  restart("rt-dashboard");
  CHECK(send("GET /api/rt/status", cookie).status == 200);
  CHECK(send("GET " + link, cookie).status == 303);
  const Reply second = send("GET " + link);
  CHECK(second.status == 403);
  CHECK(contains(second.body, "rt dashboard"));
  CHECK(send("GET " + spare).status == 303);
}

TEST_CASE("the link that `rt start` prints works") {
  const Dashboard dashboard;
  REQUIRE(dashboard.rt({"stop"}).status == 0);
  const std::string said =
      dashboard.rt({"start", "--head", "--port", "0", "--dashboard-port", std::to_string(dashboard.port)})
          .out;
  const size_t start = said.find(dashboard.url + "/sign-in/") + dashboard.url.size();
  CHECK(dashboard.send("GET " + said.substr(start, said.find('\n', start) - start)).status == 303);
}

TEST_CASE_FIXTURE(Dashboard, "an old link, or one that is made up, signs nobody in") {
  const std::string link = new_link(*this);
  const std::string ticket = home() + "/rt-scratch/tickets" + link.substr(link.rfind('/'));
  std::filesystem::last_write_time(ticket, std::filesystem::last_write_time(ticket) - 61min);
  for (const std::string& path : {link, "/sign-in/" + std::string(32, '0'), "/sign-in/" + bearer}) {
    const Reply reply = send("GET " + path);
    CHECK(reply.status == 403);
    CHECK_FALSE(reply.headers.contains("Set-Cookie"));
  }
}

TEST_CASE_FIXTURE(Dashboard, "a browser with no session is told what to run") {
  const Reply page = send("GET /jobs/1", "Accept: text/html,*/*\r\n");
  CHECK(page.status == 401);
  CHECK(page.headers.at("Content-Type").starts_with("text/html"));
  CHECK(contains(page.body, "<pre>rt dashboard</pre>"));
  const std::string policy = page.headers.at("Content-Security-Policy");
  CHECK(contains(policy, "default-src 'none'; script-src 'self';"));
  CHECK(contains(policy, "frame-ancestors 'none'"));
}

TEST_CASE_FIXTURE(Dashboard, "two clusters on one host keep their sessions apart") {
  const Dashboard other;
  const std::string own = sign_in(*this);
  const std::string foreign = sign_in(other);
  const std::string name = own.substr(0, own.find('='));
  CHECK_FALSE(foreign.starts_with(name + "="));
  CHECK(send("GET /api/rt/jobs", with(foreign + "; " + name + "=1.2; " + own)).status == 200);
  CHECK(other.send("GET /api/rt/jobs", with(foreign + "; " + own)).status == 200);
  CHECK(send("GET /api/rt/jobs", with(name + foreign.substr(foreign.find('=')))).status == 401);
  CHECK(send("GET /api/rt/jobs", with(name + "=9" + own.substr(name.size() + 1))).status == 401);
}

TEST_CASE_FIXTURE(Dashboard, "a session stops a job from its own pages alone, and never submits one") {
  const Process submitter = start_waiting_job(*this);
  const std::string cookie = with(sign_in(*this));
  const std::string own_page = cookie + "Origin: " + url + "\r\nSec-Fetch-Site: same-origin\r\n";
  CHECK(send("POST /api/rt/jobs/1/stop", cookie).status == 401);
  CHECK(send("POST /api/rt/jobs/1/stop", cookie + "Origin: http://127.0.0.1:1\r\n").status == 403);
  CHECK(
      send("GET /api/rt/jobs", cookie + "Sec-Fetch-Site: same-site\r\nSec-Fetch-Mode: no-cors\r\n").status ==
      403);
  CHECK(send("GET /", cookie + "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Mode: navigate\r\n").status == 200);
  CHECK(send("POST /api/jobs/", own_page, R"({"entrypoint": "true"})").status == 403);
  CHECK(send("PUT /api/packages/gcs/a.zip", own_page, "zip").status == 403);
  CHECK(job_status(*this, 1)["state"].text() == "running");
  CHECK(send("POST /api/rt/jobs/1/stop", own_page).json()["state"].text() == "stopped");
}

TEST_CASE_FIXTURE(Sandbox, "the dashboard's flags are checked before anything starts") {
  const auto start = [&](const Words& flags) {
    return rt(joined({"start", "--head", "--port", "0"}, flags));
  };
  check_error(rt({"dashboard"}), "no cluster is running");
  check_error(start({"--dashboard-cert", "a.pem"}), "go together", 2);
  check_error(start({"--dashboard-name", "http://rt.test:1"}), "no scheme or port", 2);
  check_error(start({"--dashboard-cert", "a.pem", "--dashboard-key", "b.pem"}), "a.pem");
  check_error(start({"--dashboard-cert", write("a.pem", "no"), "--dashboard-key", "a.pem"}),
              "holds no certificate");
  CHECK(is_clean(*this));
}

}  // namespace
}  // namespace rt::test
