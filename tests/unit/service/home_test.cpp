#include <doctest/doctest.h>
#include <sys/stat.h>

#include "service/cluster_file.hpp"
#include "service/launch.hpp"
#include "service/sockets.hpp"
#include "support/sandbox.hpp"

namespace rt::service {
namespace {

using doctest::Contains;

mode_t mode_of(const std::string& path) {
  struct stat info {};
  ::stat(path.c_str(), &info);
  return info.st_mode & 07777;
}

TEST_CASE_FIXTURE(test::TemporaryFolder, "a home is closed to other users, whether it is new or was there") {
  const Home home(path("a/b/home/"));
  CHECK(home.path() == path("a/b/home"));
  home.create();
  CHECK(mode_of(home.path()) == 0700);
  ::chmod(home.path().c_str(), 0755);
  home.create();
  CHECK(mode_of(home.path()) == 0700);
}

TEST_CASE_FIXTURE(test::TemporaryFolder,
                  "a file or a shared folder is refused as a home, and left as it is") {
  CHECK_THROWS_WITH(Home(write("file", "")).create(), Contains("is not a folder"));
  ::chmod(path().c_str(), 01777);
  CHECK_THROWS_WITH(Home(path()).create(), Contains("shared with other users"));
  CHECK(mode_of(path()) == 01777);
}

TEST_CASE_FIXTURE(test::TemporaryFolder,
                  "files that a dead cluster left behind are not taken for a cluster") {
  const Home home(path());
  CHECK_FALSE(find_cluster(home));
  REQUIRE(try_lock(home));
  write_cluster_file(home, {"127.0.0.1:1", "http://127.0.0.1:2"});
  CHECK_FALSE(lock_holder(home));
  CHECK_FALSE(find_cluster(home));
}

TEST_CASE("settings survive their way through a command line") {
  const Settings sent{.home = "/a b/c=d",
                      .address = "[::1]:1",
                      .dashboard_address = "127.0.0.1:2",
                      .is_private = true,
                      .node = {{15'000, 2, 5'000, 1 << 30, {{"disk", 3}}, {{"zone", "a=b"}}}, 250ms, 1234}};
  const Settings got = from_arguments(to_arguments(sent));
  CHECK(to_arguments(got) == to_arguments(sent));
  CHECK(got.home == sent.home);
  CHECK(got.node.flags.cpus == 15'000);
  CHECK(got.node.flags.gpus == 2);
  CHECK(got.node.flags.system_cpus == 5'000);
  CHECK(got.node.flags.store_bytes == 1 << 30);
  CHECK(got.node.flags.custom == sent.node.flags.custom);
  CHECK(got.node.flags.labels == sent.node.flags.labels);
  CHECK(got.node.unschedulable_grace == 250ms);
  CHECK(got.node.submit_budget_bytes == 1234);
  CHECK_THROWS_WITH(from_arguments({"--help"}), Contains("rt start --head"));
}

TEST_CASE("an address is a host and a port") {
  CHECK(Endpoint::parse("[::1]:80").host == "::1");
  CHECK(Endpoint::parse("[::1]:80").text() == "[::1]:80");
  for (const char* local : {"127.0.0.1:1", "127.9.9.9:1", "localhost:1", "[::1]:1"})
    CHECK(Endpoint::parse(local).is_loopback());
  for (const char* other : {"0.0.0.0:1", "[::]:1", "127.invalid:1"})
    CHECK_FALSE(Endpoint::parse(other).is_loopback());
  for (const char* bad : {"", "host", ":1", "host:", "host:65536", "host:1x"})
    CHECK_THROWS(Endpoint::parse(bad));
}

TEST_CASE("a taken port is named, with the flag that changes it") {
  const Listening first = listen_on({"127.0.0.1", 0}, "--port");
  const std::string expected =
      "port " + std::to_string(first.endpoint.port) + " of 127.0.0.1: it is already in use";
  CHECK_THROWS_WITH(listen_on(first.endpoint, "--port"), Contains(expected.c_str()));
}

}  // namespace
}  // namespace rt::service
