#include <doctest/doctest.h>

#include <algorithm>

#include "support/node.hpp"

using namespace rt::test;

namespace {

/// The cluster that across/nodes.hpp describes.
struct FourNodes : Sandbox {
  FourNodes() {
    const Words flags{"--num-cpus",
                      "1",
                      "--resources",
                      "slot=1",
                      "--object-store-memory",
                      "128MiB",
                      "--unschedulable-grace",
                      "3"};
    start_head(joined(flags, {"--node-name", "head"}));
    for (const char* name : {"a", "b"}) add_node(*this, name, joined(flags, {"--labels", "zone=west"}));
    add_node(*this, "g", joined(flags, {"--num-gpus", "1"}));
  }

  std::string output_of(const std::string& job) const {
    return expect_success({job}, rt({"submit", JOBS, "--", job})).out;
  }

  size_t running_jobs() const {
    const rt::Json jobs = json({"job", "list"});
    return std::ranges::count_if(jobs.items(),
                                 [](const rt::Json& job) { return job["state"].text() == "running"; });
  }
};

/// A cluster for each file, since a raylet may be restarted only so often.
void run_suite(const std::string& file) {
  const FourNodes cluster;
  const Result result =
      cluster.rt({"submit", SUITE, "--", "--source-file=*" + file}, {}, std::chrono::minutes(5));
  CHECK_MESSAGE(result.status == 0, result);
  CHECK_FALSE(contains(result.out, " 0 passed"));
  CHECK(cluster.json({"list", "objects"}).items().empty());
  CHECK(wait_until([&] { return cluster.json({"status"})["store"]["used_bytes"].integer() == 0; }));
}

}  // namespace

TEST_CASE("placement works across nodes") { run_suite("placement_test.cpp"); }
TEST_CASE("objects work across nodes") { run_suite("objects_test.cpp"); }
TEST_CASE("actors work across nodes") { run_suite("actors_test.cpp"); }
TEST_CASE("coroutines work across nodes") { run_suite("coroutines_test.cpp"); }

TEST_CASE_FIXTURE(FourNodes, "in a broadcast no node sends the value more than about once") {
  CHECK(occurrences(output_of("broadcast"), "8388608\n") == 4);
  constexpr int64_t size = 32 << 20;
  int64_t all = 0;
  const rt::Json status = json({"status"});
  for (const rt::Json& node : status["nodes"].items()) {
    CHECK(node["status"]["store"]["sent_bytes"].integer() < size * 3 / 2);
    all += node["status"]["store"]["sent_bytes"].integer();
  }
  CHECK(all >= 3 * size);
}

TEST_CASE_FIXTURE(
    FourNodes,
    "a detached actor and reservation outlive their job and the control store, until they are ended") {
  output_of("detach");
  CHECK(running_jobs() == 2);
  REQUIRE(head_of(*this).kill_service("rt-control"));
  CHECK(output_of("visit") == "9 b\n");
  output_of("dismiss");
  CHECK(wait_until([&] { return running_jobs() == 0; }));
  CHECK(contains(rt({"submit", JOBS, "--", "visit"}).err, "no reservation is named"));
}

TEST_CASE_FIXTURE(FourNodes, "draining a node loses no call, no state and no value") {
  Process job = rt_in_background({"submit", JOBS, "--", "outlast-drain"});
  REQUIRE(wait_until([&] { return job.out().ends_with('\n'); }));
  CHECK(rt({"drain", job.out().substr(6, 1)}).status == 0);
  write("drained", "");
  const Result result = job.wait();
  CHECK_MESSAGE(result.out.ends_with("whole 1048576\n"), result);
}
