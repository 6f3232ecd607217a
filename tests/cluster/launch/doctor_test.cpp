#include "site.hpp"

namespace rt::test {
namespace {

Json row_of(const Result& result, const std::string& host, const std::string& check) {
  const Json rows = Json::parse(result.out);
  for (const Json& row : rows.items()) {
    if (row["host"].text() == host && row["check"].text() == check) return row;
  }
  FAIL("no row for ", host, " and ", check, " in ", result);
  return {};
}

TEST_CASE_FIXTURE(Sandbox, "with no hosts the doctor checks this one") {
  const Result result = rt({"doctor", "--port", "0", "--json"});
  for (const char* check : {"version", "ports", "GPUs", "NCCL"})
    CHECK(row_of(result, "localhost", check)["result"].text() != "failed");
}

TEST_CASE_FIXTURE(Site, "the doctor says which interfaces reach which, and gives a fix for each fault" *
                            doctest::skip(!may_use_ssh())) {
  const Result healthy = check_success(launch({"doctor", "-H", "a,b", "--json"}));
  const std::string ways = row_of(healthy, "a -> b", "network")["detail"].text();
  CHECK(contains(ways, "eth0 reaches eth0 at 10.77.0.3"));
  CHECK(contains(ways, "not overlay0 at 10.244.3.1: no route"));
  for (const char* check : {"ssh", "version", "clock", "ports"})
    CHECK(row_of(healthy, "b", check)["result"].text() == "ok");

  block(b, "tcp dport 7266");
  a.shell("mount -o remount,size=64M /dev/shm");
  check_success(login.node().rt({"start", "--head"}));
  const Result ill = launch({"doctor", "-H", "a,b,c,login", "--json"}, {{"RT_HOME", path("other")}});
  CHECK(ill.status == 1);
  const auto check_row = [&](const std::string& host, const std::string& check, const std::string& verdict,
                             const std::string& detail, const std::string& fix) {
    const Json row = row_of(ill, host, check);
    INFO(row.dump());
    CHECK(row["result"].text() == verdict);
    CHECK(contains(row["detail"].text(), detail));
    CHECK(contains(row["fix"].text(), fix));
  };
  check_row("a -> b", "network", "failed", "but not on port 7266 (timed out", "from a to b");
  check_row("b -> a", "network", "ok", "eth0 reaches eth0", "");
  check_row("c", "ssh", "failed", "the name is unknown", "check its spelling");
  check_row("a", "shared memory", "warning", "64 MiB", "--shm-size");
  check_row("login", "ports", "warning", "7265 and 7266", "--port");
  check_failure(launch({"doctor", "-H", "a,c"}),
                {"c, ssh: cannot log in", "\n  fix: check its spelling", "1 failure"});
}

}  // namespace
}  // namespace rt::test
