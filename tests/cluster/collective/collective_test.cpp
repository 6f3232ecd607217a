#include <doctest/doctest.h>

#include "support/hosts.hpp"

namespace rt::test {
namespace {

Words flags_with(int slots) {
  return {"--num-cpus",
          "1",
          "--resources",
          "slot=" + std::to_string(slots),
          "--object-store-memory",
          "64MiB",
          "--unschedulable-grace",
          "1"};
}

void check_passes(const Result& result) {
  CHECK_MESSAGE(result.status == 0, result);
  CHECK_FALSE(contains(result.out, " 0 passed"));
}

struct ThreeHosts : Network {
  ThreeHosts() {
    head.node().start(joined({"--head", "--listen", "all"}, flags_with(1)));
    join(a);
    join(b);
  }
  void join(const Host& host) const {
    host.node().start(joined(host.prepare_to_join(head, head.ipv4() + ":7265"), flags_with(1)));
  }

  const Host& head = add_host("head");
  const Host& a = add_host("a");
  const Host& b = add_host("b");
};

TEST_CASE_FIXTURE(Sandbox, "collectives work on one node") {
  check_passes(rt(joined({"submit", SUITE}, flags_with(3)), {}, 300s));
}

TEST_CASE_FIXTURE(ThreeHosts, "collectives work across hosts" * doctest::skip(!may_make_hosts())) {
  check_passes(head.node().rt({"submit", SUITE}, {}, 300s));
}

TEST_CASE_FIXTURE(ThreeHosts,
                  "members use the interface that their node joined by, and name one whose cable is pulled" *
                      doctest::skip(!may_make_hosts())) {
  Process job = head.node().rt_in_background({"submit", JOBS, "--", "fixed"});
  for (const Host* host : {&head, &a, &b})
    REQUIRE(job.wait_for_output("on " + host->node().name() + " at " + host->ipv4() + " is running"));
  b.set_plugged(false);
  const Result result = job.wait(5 * 5s);
  INFO(result);
  CHECK(occurrences(result.out, "died: actor `") == 2);
  CHECK(occurrences(result.out, "was lost when node b") == 2);
}

TEST_CASE_FIXTURE(ThreeHosts, "an elastic group outlives a node, and spreads to one that joins later" *
                                  doctest::skip(!may_make_hosts())) {
  Process job = head.node().rt_in_background({"submit", JOBS, "--", "elastic"});
  REQUIRE(job.wait_for_output("is at change 1"));
  a.node().kill();
  REQUIRE(job.wait_for_output("is at change 2"));
  join(add_host("c"));
  const Result result = job.wait();
  CHECK_MESSAGE(result.status == 0, result);
  CHECK(contains(result.out, "of 3 on c"));
}

}  // namespace
}  // namespace rt::test
