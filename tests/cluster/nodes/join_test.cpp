#include "fixtures.hpp"
#include "service/sockets.hpp"

namespace rt::test {
namespace {

namespace fs = std::filesystem;

/// The join fails in time, says so once, and leaves neither a process nor a file.
void check_failed_join(const Cluster& cluster, const Words& flags, const Words& phrases) {
  const size_t processes_before = cluster.processes().size();
  const Node stranger(cluster, "stranger", cluster.path("stranger"));
  const Result result = stranger.rt(joined({"start"}, flags), {}, slack * 10s);
  check_failure(result, phrases);
  CHECK(occurrences(result.err, "error: ") == 1);
  CHECK_FALSE(fs::exists(stranger.home()));
  CHECK(cluster.processes().size() == processes_before);
}

TEST_CASE_FIXTURE(Sandbox, "a node joins by the very command that the head prints") {
  const Result head = check_success(rt({"start", "--head", "--port", "0"}));
  check_says(head, "admits no other host, since it was started without `--listen");
  const size_t start = head.out.find("RT_HOME=", head.out.find("Add a node"));
  const std::string command = head.out.substr(start, head.out.find('\n', start) - start);
  const std::string path = fs::path(rt_program()).parent_path().string() + ":/usr/bin:/bin";
  check_says(check_success(run({"sh", "-c", command}, options({{"PATH", path}}))), "This is node 2");
  CHECK(json({"list", "nodes"}).items().size() == 2);
  CHECK(processes_named("rt-control").size() == 1);
}

TEST_CASE_FIXTURE(Cluster,
                  "a stopped node is known to be gone at once, and comes back under its old number") {
  const Node a = add("a");
  const NodeId id = a.id();
  check_says(a.rt({"stop"}), "Stopped the node");
  CHECK(row_of(head, "a")["state"].text() == "dead");
  CHECK(a.processes().empty());

  // The token is in its home by now.
  a.start({"--address", head.address()});
  CHECK(a.id() == id);
  CHECK(row_of(a, "a")["incarnation"].integer() == 2);
}

TEST_CASE_FIXTURE(Cluster, "a node joins by a host's name, on the port that it is given, in the foreground") {
  const std::string port = std::to_string(service::listen_on({"127.0.0.1", 0}, "").endpoint.port);
  const service::Endpoint by_name{"localhost", service::Endpoint::parse(head.address()).port};
  const Node a(*this, "a", path("a"));
  Process node = a.rt_in_background({"start", "--address", by_name.text(), "--token-file", head.file("token"),
                                     "--node-name", "a", "--port", port, "--block"});
  REQUIRE_MESSAGE(node.wait_for_output("rt stop"), node.err());
  CHECK(row_of(head, "a")["address"].text() == "127.0.0.1:" + port);
  node.signal(SIGTERM);
  check_success(node.wait());
}

TEST_CASE_FIXTURE(Cluster, "a failed join names the address and the cause, and leaves nothing behind") {
  const auto at = [&](const std::string& address) {
    return Words{"--address", address, "--token-file", head.file("token")};
  };
  const std::string closed = service::listen_on({"127.0.0.1", 0}, "").endpoint.text();
  check_failed_join(*this, at(closed), {"cannot reach the head at " + closed, "refused"});

  const service::Listening silent = service::listen_on({"127.0.0.1", 0}, "");
  check_failed_join(*this, at(silent.endpoint.text()), {silent.endpoint.text(), "timed out"});

  check_failed_join(*this, at("127.0.0.1:" + std::to_string(head.raylet_port())), {"is the port of a node"});
  check_failed_join(*this,
                    {"--address", head.address(), "--token-file", write("other", std::string(64, 'a'))},
                    {head.address(), "wrong token"});
  check_failed_join(*this, {"--address", head.address()}, {"without its token", "--token-file"});
  check_failed_join(*this, joined(at(head.address()), {"--port", std::to_string(silent.endpoint.port)}),
                    {"already in use"});
  check_failed_join(*this, joined(at(head.address()), {"--spill-dir", path("other/below")}),
                    {"spilled objects"});
  CHECK(json({"list", "nodes"}).items().size() == 1);
}

TEST_CASE_FIXTURE(Sandbox, "flags that do not go together are usage errors") {
  for (const Words& flags :
       {Words{"--head", "--address", "127.0.0.1:1"}, Words{"--address", "nowhere"},
        Words{"--address", "127.0.0.1:1", "--max-running-jobs", "1"},
        Words{"--head", "--token-file", "token"}, Words{"--head", "--memory-threshold", "95"}}) {
    const Result result = rt(joined({"start"}, flags));
    CHECK_MESSAGE(result.status == 2, result);
  }
}

}  // namespace
}  // namespace rt::test
