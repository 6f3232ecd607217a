#include "support/hosts.hpp"

#include "fixtures.hpp"

namespace rt::test {
namespace {

/// A head that admits all, on the default ports, and a host that has not joined yet.
struct TwoHosts : Network {
  TwoHosts() {
    started =
        check_success(head.node().rt(joined({"start", "--head", "--listen", "all"}, flags_for("head"))));
  }

  void join(const Host& host, const std::string& address) const {
    host.node().start(joined(host.prepare_to_join(head, address), flags_for(host.node().name())));
  }

  const Host& head = add_host("head");
  const Host& a = add_host("a");
  Result started;
};

TEST_CASE_FIXTURE(TwoHosts, "hosts with decoy interfaces and the same private address need no flag to join" *
                                doctest::skip(!may_make_hosts())) {
  check_says(started, "--token-file rt-token");
  check_says(started, head.ipv4());
  join(a, head.ipv4() + ":7265");
  CHECK(row_of(a.node(), "a")["address"].text().starts_with(a.ipv4() + ":"));
  check_says(check_success(head.node().rt(chore({"shell", "a", "echo on $(hostname)."}))), "on a.");
  check_says(check_success(a.node().rt(chore({"shell", "head", "echo on $(hostname)."}))), "on head.");
  CHECK(a.node().rt(chore({"here", "hostname"})).out == "a\n");
}

TEST_CASE_FIXTURE(TwoHosts,
                  "nodes join over IPv6, and by a host's name" *
                      doctest::skip(!may_make_hosts() || !std::filesystem::exists("/proc/net/if_inet6"))) {
  join(a, "[" + head.ipv6() + "]:7265");
  CHECK(row_of(head.node(), "a")["address"].text().starts_with("[" + a.ipv6() + "]:"));
  const Host& b = add_host("b");
  b.shell("echo " + head.ipv4() + " boss > hosts; mount --bind hosts /etc/hosts");
  join(b, "boss:7265");
  check_says(check_success(b.node().rt(chore({"shell", "a", "echo on $(hostname)."}))), "on a.");
  check_says(check_success(a.node().rt(chore({"shell", "head", "echo on $(hostname)."}))), "on head.");
}

TEST_CASE_FIXTURE(TwoHosts, "a failed join says in which direction the way is shut" *
                                doctest::skip(!may_make_hosts())) {
  const auto try_to_join = [&](const std::string& address, const Words& flags) {
    Result result =
        a.node().rt(joined(joined({"start"}, a.prepare_to_join(head, address)), flags), {}, slack * 10s);
    CHECK_FALSE(std::filesystem::exists(a.file("home")));
    return result;
  };
  check_failure(try_to_join("10.244.1.1:7265", {}),
                {"a cannot join: cannot reach the head at 10.244.1.1:7265", "no route"});
  check_failure(try_to_join("nobody.invalid:7265", {}), {"nobody.invalid:7265", "name is not known"});
  // On the head, that address is the head's own.
  check_failure(try_to_join(head.ipv4() + ":7265", {"--listen", "172.17.0.1", "--port", "7300"}),
                {"back", "172.17.0.1:7300", "refused"});
  // What the head sends there goes to a card that does not exist.
  head.shell(
      "ip route add 10.244.2.1 dev eth0; ip neighbour add 10.244.2.1 lladdr 02:00:00:00:00:99 dev eth0");
  check_failure(try_to_join(head.ipv4() + ":7265", {"--listen", "10.244.2.1", "--port", "7300"}),
                {"back", "10.244.2.1:7300", "timed out"});
}

TEST_CASE_FIXTURE(Network,
                  "a head without --listen admits no other host" * doctest::skip(!may_make_hosts())) {
  const Host& head = add_host("head");
  const Host& a = add_host("a");
  head.node().start({"--head"});
  check_failure(a.node().rt(joined({"start"}, a.prepare_to_join(head, head.ipv4() + ":7265"))),
                {"refused", "--listen"});
}

TEST_CASE_FIXTURE(TwoHosts,
                  "a job's library, working folder and variables reach a host that shares no folder" *
                      doctest::skip(!may_make_hosts())) {
  a.node().start(joined(a.prepare_to_join(head, head.ipv4() + ":7265"), flags_for("a")));
  head.shell("mkdir -p work/.git work/bin; cp " CHORES
             " own.so; echo shipped > work/data; touch work/.git/HEAD\n"
             "echo 'echo tool: $(cat data) $GIVEN ${OWN:-unset} $(ls -A).' > work/bin/tool; chmod 755 "
             "work/bin/tool");
  const auto run_on = [&](const std::string& node, const Words& flags, const std::string& command) {
    return check_success(head.node().rt(
        joined(joined({"submit", "own.so"}, flags), {"--", "shell", node, command}), {{"OWN", "mine"}}));
  };
  const Words flags{"--working-dir", "work", "--env", "GIVEN=given"};
  check_says(run_on("a", flags, "bin/tool && echo spoilt > data"), "tool: shipped given unset bin data.");
  check_says(run_on("head", flags, "cd work && bin/tool"), "tool: shipped given mine");

  const std::string cache = a.node().file("rt-scratch/cache");
  const Words cached = list_folder(cache);
  REQUIRE(cached.size() == 2);
  const auto written = std::filesystem::last_write_time(cache + "/" + cached[0]);
  check_says(run_on("a", flags, "bin/tool"), "tool: shipped");
  check_says(run_on("a", {}, "echo has $(ls -A | wc -l) files"), "has 0 files");
  CHECK(list_folder(cache) == cached);
  CHECK((std::filesystem::last_write_time(cache + "/" + cached[0]) == written));
  CHECK(wait_until([&] { return list_folder(a.node().file("rt-scratch/jobs")).empty(); }));
}

TEST_CASE_FIXTURE(TwoHosts, "a node that is cut off is declared dead, and joins anew when the way is open" *
                                doctest::skip(!may_make_hosts())) {
  join(a, head.ipv4() + ":7265");
  Process job = start_waiting(head.node(), {"cue-on", "a", "never"});
  a.set_plugged(false);
  CHECK(becomes(head.node(), "a", "dead", 1, slack * 5s));
  check_failure(job.wait(), {"WorkerCrashed"});
  a.set_plugged(true);
  CHECK(becomes(head.node(), "a", "alive", 2));
  check_success(head.node().rt(chore({"shell", "a", "true"})));
}

TEST_CASE_FIXTURE(TwoHosts, "a link to the head that dies in silence is replaced before the node is missed" *
                                doctest::skip(!may_make_hosts())) {
  join(a, head.ipv4() + ":7265");
  Process job = start_waiting(head.node(), {"cue-on", "a", "/dev/shm/go"});
  // As a firewall does that has forgotten the connection.
  a.shell(
      "ip rule add blackhole sport $(ss -Htn state established dport 7265 | awk '{sub(/.*:/, \"\", $3); "
      "print $3}')");
  CHECK(wait_until(
      [&] { return contains(read_file(a.node().file("logs/raylet.log")), "the control store is back"); }));
  a.shell("touch /dev/shm/go");
  check_success(job.wait());
  CHECK(becomes(head.node(), "a", "alive", 1, 0s));
}

TEST_CASE_FIXTURE(TwoHosts, "a node stays alive while it fetches a job's files over a slow link" *
                                doctest::skip(!may_make_hosts())) {
  join(a, head.ipv4() + ":7265");
  // That takes 5 s, which is longer than a node may be silent.
  head.shell(
      "mkdir work; head -c 10000000 /dev/zero > work/data; tc qdisc add dev eth0 root tbf rate 16mbit burst "
      "32k latency 50ms");
  check_says(check_success(head.node().rt(chore({"shell", "a", "wc -c data"}, {"--working-dir", "work"}))),
             "10000000 data");
  CHECK_FALSE(contains(read_file(a.node().file("logs/raylet.log")), "lost the link"));
}

}  // namespace
}  // namespace rt::test
