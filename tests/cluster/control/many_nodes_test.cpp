#include <filesystem>

#include "fixtures.hpp"
#include "support/node.hpp"

namespace rt::test {
namespace {

/// A head, and a node `b` that has joined it.
struct Pair : Sandbox {
  Node join() {
    start_head({"--num-cpus", "1", "--node-name", "head", "--object-store-memory", "32MiB"});
    return add_node(*this, "b",
                    {"--num-cpus", "2", "--labels", "zone=west", "--resources", "disk=3",
                     "--object-store-memory", "64MiB"});
  }

  Process submit_on_b(const Words& arguments) const {
    Process submitter = b.rt_in_background(errand(arguments));
    const bool started = submitter.wait_for_output("waiting");
    REQUIRE_MESSAGE(started, submitter.err());
    return submitter;
  }

  std::string state_of_b() const { return json({"list", "nodes"}).items().at(1)["state"].text(); }

  Node b = join();
};

TEST_CASE_FIXTURE(Pair, "status sums over the nodes and shows each, from either home") {
  for (const Json& status : {json({"status"}), b.json({"status"})}) {
    CHECK(status["total"]["cpus"].number() == 3);
    CHECK(status["free"]["resources"]["disk"].number() == 3);
    CHECK(status["store"]["capacity_bytes"].integer() == 96 << 20);
    CHECK(status["nodes"].items().at(1)["status"]["total"]["cpus"].number() == 2);
  }
  CHECK(contains(rt({"status"}).out, "0/2"));
  CHECK(contains(b.rt({"list", "nodes"}).out, "zone=west"));
}

TEST_CASE_FIXTURE(Pair, "a job runs on its submitter's node, and is read, stopped and deleted from another") {
  Process submitter = submit_on_b({"wait"});
  CHECK(job_status(*this, 1)["node"].integer() == number(b.id()));
  CHECK(rt({"job", "logs", "1"}).out == "waiting\n");
  CHECK(rt({"job", "stop", "1"}).status == 0);
  CHECK(submitter.wait().status != 0);
  REQUIRE(std::filesystem::exists(b.file("logs/job-1.log")));
  CHECK(rt({"job", "delete", "1"}).status == 0);
  CHECK(wait_until([&] { return !std::filesystem::exists(b.file("logs/job-1.log")); }));

  CHECK(b.rt(errand({"exit", "0"}), {{"RT_ADDRESS", b.address()}}).status == 0);
  CHECK(job_status(*this, 2)["node"].integer() == number(b.id()));
}

TEST_CASE_FIXTURE(Pair, "lists gather from all nodes, and name one that does not answer") {
  const Process on_head = start_waiting_job(*this, {"named", "first"});
  const Process on_b = submit_on_b({"named", "second"});
  const Json::Array actors = json({"list", "actors"}).items();
  REQUIRE(actors.size() == 2);
  CHECK(actors[0]["node"].text() == "head");
  CHECK(actors[1]["node"].text() == "b");
  CHECK(json({"list", "actors", "--limit", "1"}).items().size() == 1);

  b.pause();
  Process status = rt_in_background({"status"});
  const Result partial = rt({"list", "actors"});
  INFO(partial);
  CHECK(contains(partial.out, "first"));
  CHECK(contains(partial.err, "did not answer: b."));
  CHECK(contains(status.wait().out, "no answer"));
}

TEST_CASE_FIXTURE(Pair, "a dead node's job fails, and asking for its log says where that was") {
  const Process submitter = submit_on_b({"wait"});
  b.kill();
  REQUIRE(wait_until([&] { return state_of_b() == "dead"; }));
  CHECK(contains(job_status(*this, 1)["message"].text(), "b, went away"));
  check_error(rt({"job", "logs", "1"}), "(b) is no longer a part of the cluster: it was silent");
  CHECK(json({"status"})["total"]["cpus"].number() == 1);
}

TEST_CASE_FIXTURE(Pair, "drain waits until the node has left, and refuses the head's node") {
  check_error(rt({"drain", "head"}), "the head's node");
  check_error(rt({"drain", "c"}), "no live node has the name or id `c`");
  const Result drained = rt({"drain", std::to_string(number(b.id()))});
  INFO(drained);
  CHECK(drained.out == "Node b has left the cluster.\n");
  CHECK(state_of_b() == "dead");
  CHECK(wait_until([&] { return b.processes().empty(); }));
}

TEST_CASE_FIXTURE(Pair, "a node is listed as draining while its job runs, and leaves at the timeout") {
  Process submitter = submit_on_b({"wait"});
  Process patient = rt_in_background({"drain", "b"});
  REQUIRE(wait_until([&] { return state_of_b() == "draining"; }));
  CHECK(rt({"drain", "b", "--timeout", "0.2"}).status == 0);
  CHECK(patient.wait().status == 0);
  CHECK(submitter.wait().status != 0);
}

TEST_CASE_FIXTURE(Pair, "a submitter on a joined node says that it waits for a stopped head") {
  REQUIRE(rt({"stop"}).status == 0);
  Process submitter = b.rt_in_background(errand({"exit", "0"}));
  CHECK(submitter.wait_for_output("Waiting for the head at " + b.address()));
}

TEST_CASE_FIXTURE(Pair, "the home of a stopped node advises joining again, until it has been a head's") {
  const std::string rejoin = "`rt start --address " + b.address() + "`";
  REQUIRE(b.rt({"stop"}).status == 0);
  check_error(b.rt({"status"}), rejoin);
  const Result submitted = b.rt(errand({"exit", "0"}));
  CHECK(submitted.status == 0);
  CHECK(contains(submitted.err, rejoin));

  b.start({"--head", "--port", "0"});
  REQUIRE(b.rt({"stop"}).status == 0);
  check_error(b.rt({"status"}), "`rt start --head`");
}

}  // namespace
}  // namespace rt::test
