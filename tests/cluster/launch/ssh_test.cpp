// `rt up`, `rt down` and `rt run` over real ssh, between hosts that have decoy interfaces.
#include <fmt/core.h>

#include <csignal>
#include <filesystem>

#include "base/text.hpp"
#include "site.hpp"

#define SSH_TEST(name) TEST_CASE_FIXTURE(Site, (name)*doctest::skip(!may_use_ssh()))

namespace rt::test {
namespace {

const Words four{"run", "-np", "4", "-H", "a:2,b:2"};
const Words show_place{"sh", "-c",
                       "echo $(hostname) $RANK/$WORLD_SIZE $LOCAL_RANK $HOROVOD_CROSS_RANK $MASTER_ADDR "
                       "$GLOO_SOCKET_IFNAME $NCCL_SOCKET_IFNAME"};

/// With a copy of rt that only the login host has.
std::string install_on_login(const Site& site) {
  site.login.shell("mkdir -p own/bin own/lib/rt; cp " RT_BUILD_DIR
                   "/bin/rt own/bin\n"
                   "cd " RT_BUILD_DIR "/lib/rt; cp rt-* librt_api.so run.so $OLDPWD/own/lib/rt");
  return site.login.folder() + "/own/bin/rt";
}

TEST_CASE("four ranks start on two hosts with no interface flag, whatever their interfaces are called" *
          doctest::skip(!may_use_ssh())) {
  for (const std::string link : {"eth0", "enp3s0"}) {
    const Site site(link);
    const Instant start = Clock::now();
    const Result result = check_success(site.launch(joined(four, show_place), {}, slack * 3s));
    MESSAGE("it took ", seconds(Clock::now() - start), " s");
    check_says(result, "[1] a 1/4 1 0 10.77.0.2 eth0 eth0\n");
    check_says(result, fmt::format("[2] b 2/4 0 1 10.77.0.2 {0} {0}\n", link));
    CHECK(occurrences(result.out, "\n") == 4);
    CHECK(result.err == "");
    site.check_clean();
  }
}

SSH_TEST(
    "the launcher's own host needs no ssh, and a hostfile, -p, -i and the user's configuration are used") {
  login.shell(
      "mv .ssh/id_ed25519 key; printf 'login slots=1\\nboss slots=1 # an alias\\n' > hostfile; printf 'Host "
      "boss\\n HostName b\\n' > .ssh/config");
  block(b, "tcp dport 22");
  const Result result =
      check_success(launch({"run", "--hostfile", "hostfile", "-p", "2222", "-i", "key", "--env", "MINE", "sh",
                            "-c", "echo $(hostname) $MINE $NCCL_DEBUG \"<$OTHER>\" \"$0\"", "it's $HOME"},
                           {{"MINE", "a b"}, {"NCCL_DEBUG", "INFO"}, {"OTHER", "x"}}));
  check_says(result, "[0] login a b INFO <x> it's $HOME\n");
  check_says(result, "[1] b a b INFO <> it's $HOME\n");
}

SSH_TEST("a start that fails names the host and the cause within its timeout, and leaves nothing") {
  const auto fails = [&](const Words& arguments, const Words& phrases) {
    check_failure(launch(joined({"run", "--start-timeout", "4"}, arguments), {}, slack * 4s), phrases);
    check_clean();
  };
  fails({"-H", "a,bb", "true"}, {"host bb: cannot log in: the name is unknown"});
  fails({"-H", "a,b", "-p", "23", "true"}, {"host a: cannot log in: it refused the connection"});
  a.shell("printf '#!/bin/sh\\nsleep 600\\n' > tool; chmod +x tool");
  fails({"-H", "a,b", "./tool"},
        {"rank 1 on b failed first", "cannot run `./tool`: No such file", "rank 0 was stopped"});
  fails({"-H", "a,b", "--network-interface", "ib0", "true"},
        {"hosts a and b: it has no interface ib0", "eth0"});
  fails({"-H", "a,b", "--network-interface", "overlay0", "true"},
        {"b cannot reach a", "10.244.2.1 (overlay0)"});
  block(b, "tcp dport 7300");
  fails({"-H", "a,b", "--node-port", "7300", "true"},
        {"a cannot reach b on port 7300, though b reaches a", "at 10.77.0.3 (eth0): timed out"});
  block(a, "tcp dport 29500");
  fails({"-H", "a,b", "--master-port", "29500", "true"},
        {"b cannot reach a on port 29500, though a reaches b"});
  b.shell("rm .ssh/authorized_keys");
  fails({"-H", "a,b", "true"}, {"host b: cannot log in: it refused the key", "`ssh b` must work"});
  block(b, "tcp dport 22");
  fails({"-H", "a,b", "true"}, {"host b: cannot log in: ssh got no answer in 4 s"});
  login.shell("rm .ssh/known_hosts");
  fails({"-H", "a", "true"}, {"host a: cannot log in: its host key is not known"});
}

SSH_TEST("what ranks write on a host that lacks the user's folder is kept, and named") {
  login.shell("mkdir -p project/code; echo 'echo $RANK > model' > project/code/train.sh");
  const auto from_project = [&](const Words& arguments) {
    return check_success(
        run(login.command(joined({"env", "-C", "project", rt_program(), "run", "-H", "login,b"}, arguments)),
            options({{"RT_HOME", login.node().home()}})));
  };
  const Result idle = from_project({"true"});
  check_says(idle, "project on b, so the ranks there start in an empty folder");
  CHECK_FALSE(std::filesystem::exists(b.file("rt-runs")));
  check_says(from_project({"--working-dir", "code", "sh", "train.sh"}),
             "the files that the ranks wrote on b are in " + b.folder() + "/rt-runs/");
  CHECK(read_file(login.file("project/code/model")) == "0\n");
  CHECK(read_file(b.file("rt-runs/" + list_folder(b.file("rt-runs")).at(0) + "/model")) == "1\n");
  check_failure(launch({"run", "-H", "a," + a.ipv4(), "true"}), {"a and 10.77.0.2 are one host"});
}

SSH_TEST("a lost host is named, whether it had the head or not, and an elastic gang gets it back") {
  const Words waiting{"sh", "-c",
                      "echo $WORLD_SIZE ranks, try $TORCHELASTIC_RESTART_COUNT; [ "
                      "$TORCHELASTIC_RESTART_COUNT = 2 ] || sleep 600"};
  const auto plug_b_in = [&] {
    b.set_plugged(true);
    for (const Host* each : {&login, &a, &b}) each->shell("ip neighbour flush all");
  };
  for (const bool loses_head : {true, false}) {
    Process launcher =
        login.node().rt_in_background(joined({"run", "-H", "a,b", "--max-restarts", "1"}, waiting));
    REQUIRE(launcher.wait_for_output("[1] 2 ranks"));
    loses_head ? void(::kill(processes_named("rt-control").at(0), SIGKILL)) : b.set_plugged(false);
    const Result result = launcher.wait();
    CHECK(result.status == 255);
    check_says(result, loses_head ? "the run is lost with host a"
                                  : "rank 1 on b failed first: it was lost with its host");
  }
  plug_b_in();
  Process launcher =
      login.node().rt_in_background(joined({"run", "-np", "2", "--min-np", "1", "-H", "a,b"}, waiting));
  REQUIRE(launcher.wait_for_output("[1] 2 ranks, try 0"));
  b.set_plugged(false);
  REQUIRE(launcher.wait_for_output("[0] 1 ranks, try 1"));
  plug_b_in();
  check_says(check_success(launcher.wait(slack * 20s)), "[1] 2 ranks, try 2");
}

SSH_TEST("nothing is left on any host when the launcher is killed") {
  Process launcher = login.node().rt_in_background(
      joined(four, {"sh", "-c", "trap '' TERM; setsid tail -f /dev/null & echo ready; wait"}));
  REQUIRE(wait_until(
      [&] { return occurrences(launcher.out(), "ready") == 4 && processes_named("tail").size() == 4; }));
  launcher.signal(SIGKILL);
  check_clean();
}

TEST_CASE("DistributedDataParallel trains across two hosts, and again after a rank is killed" *
          doctest::skip(!may_use_ssh() || !has_torch())) {
  const Site site("ens5");
  const Words script{"/usr/bin/python3", RT_SOURCE_DIR "/tests/cluster/launch/ddp.py"};
  const std::string trained = "weights [1.0, -2.0, 3.0]";
  CHECK(occurrences(
            check_success(site.launch(joined(four, joined(script, {site.path("first.pt"), "0"})), {}, 3min))
                .out,
            trained) == 4);

  Process launcher = site.login.node().rt_in_background(
      joined(joined(four, {"--max-restarts", "1"}), joined(script, {site.path("second.pt"), "1"})));
  const std::string mark = "rank 3 of 4 is process ";
  REQUIRE_MESSAGE((launcher.wait_for_output("saved", 3min) && launcher.wait_for_output(mark)),
                  launcher.err());
  ::kill(std::stoi(launcher.out().substr(launcher.out().find(mark) + mark.size())), SIGKILL);
  const Result result = check_success(launcher.wait(3min));
  check_says(result, "rank 3 on b failed first: it was killed by SIGKILL");
  CHECK(occurrences(result.out, "from step 6") == 4);
  CHECK(occurrences(result.out, trained) == 4);
  site.check_clean();
}

SSH_TEST("a discovery script's hosts come and go, and the gang follows") {
  const std::string script = write("discover", "#!/bin/sh\ncat " + path("now") + "\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  write("now", "a:1\n");
  const char* rank =
      "trap 'echo saved on $(hostname) of $WORLD_SIZE; exit' TERM; echo $WORLD_SIZE on $(hostname); "
      "[ $WORLD_SIZE = 2 ] || { sleep 600 & wait; }";
  Process launcher = login.node().rt_in_background(
      {"run", "-np", "1", "--max-np", "3", "--host-discovery-script", script, "sh", "-c", rank});
  REQUIRE_MESSAGE(launcher.wait_for_output("[0] 1 on a"), launcher.err());
  write("now", "a:1\nb:2\nabsent:1\n");
  REQUIRE_MESSAGE(launcher.wait_for_output("[2] 3 on b"), launcher.err());
  write("now", "b:2\n");
  const Result result = check_success(launcher.wait());
  check_says(result, "[0] 2 on b");
  check_says(result, "saved on a of 3");
  CHECK_FALSE(contains(result.err, "failed first"));
  CHECK(occurrences(result.err, "host absent: cannot log in") == 1);
  check_clean();
}

SSH_TEST("`rt up` starts a cluster that later commands find, and `rt down` removes it") {
  check_says(check_success(launch({"up", "-H", "a,b", "--num-cpus", "3", "--labels", "zone=x"})),
             "Its head is a, at 10.77.0.2:7265");
  const Json::Array nodes = live_nodes(login.node());
  REQUIRE(nodes.size() == 2);
  CHECK(nodes[1]["name"].text() == "b");
  CHECK(nodes[1]["cpus"].number() == 3);
  CHECK(nodes[1]["address"].text().starts_with(b.ipv4()));
  const std::string token(trim(read_file(login.node().file("token"))));
  for (const ProcessEntry& process : processes()) {
    for (const char* file : {"cmdline", "environ"})
      CHECK_FALSE(contains(try_read_file(fmt::format("/proc/{}/{}", process.pid, file)).value_or(""), token));
  }
  CHECK(check_success(launch({"submit", ERRANDS, "--", "team", "2"})).out == "2 nodes\n");
  check_says(check_success(launch(joined(four, show_place))), "[3] b 3/4 1 1 10.77.0.2 eth0 eth0\n");
  CHECK(login.node().json({"job", "list"}).items().size() == 2);
  check_failure(launch({"up", "-H", "a"}), {"has a cluster already"});

  b.set_plugged(false);
  check_failure(launch({"down", "--start-timeout", "3"}),
                {"host b: cannot log in", "1 of 2 nodes may still run"});
  check_failure(launch({"status"}), {"does not answer", "`rt down` removes"});
  b.set_plugged(true);
  // What was asked for while the cable was out is otherwise remembered as absent.
  for (const Host* host : {&login, &b}) host->shell("ip neighbour flush all");
  check_success(launch({"down"}));
  check_clean();
  CHECK(list_folder(b.file(".rt/hosts")).empty());
  a.shell("[ -z \"$(find .rt -name '*token')\" ]");

  check_success(launch({"up", "-H", "a,b"}));
  CHECK(login.node().json({"job", "list"}).items().size() == 2);
  check_success(launch({"down"}));
  check_says(check_success(launch({"down"})), "No cluster");
}

SSH_TEST(
    "a head on the launcher's own host uses its home, and a way that is shut between two others is found") {
  block(b, "ip saddr " + a.ipv4() + " tcp dport 7266");
  const Words up{"up", "-H", "a,login,b", "--start-timeout", "6"};
  check_failure(launch(joined(up, {"--node-port", "7266"})),
                {"a cannot reach b on port 7266, though b reaches a"});
  check_clean();
  check_says(check_success(launch(up)), "Its head is login");
  CHECK(login.node().service("rt-control") != 0);
  CHECK(live_nodes(login.node()).size() == 3);
  check_success(launch({"down"}));
  check_clean();
  CHECK(std::filesystem::exists(login.node().file("token")));
}

SSH_TEST("a host with no rt, or another release, is told so or sent a copy that brings its own libraries") {
  const std::string rt = install_on_login(*this);
  a.shell("mkdir -p own/bin; printf '#!/bin/sh\\necho rt 0.0.1\\n' > own/bin/rt; chmod +x own/bin/rt");
  b.shell(
      "for file in /usr/lib/*/libcaf_core.so.* /usr/lib/*/libfmt.so.* /usr/lib/*/libkj*.so; do mount --bind "
      "/dev/null $file; done");
  const auto launch_own = [&](const Words& flags) {
    return run(login.command(joined(joined({rt, "run", "-H", "a,b"}, flags), {"hostname"})),
               options({{"RT_HOME", login.node().home()}}));
  };
  check_failure(launch_own({"--no-copy"}),
                {"host a: it has another release, rt 0.0.1 in ", "host b: it has no rt"});
  const Result first = check_success(launch_own({}));
  check_says(first, "b has no rt, and is sent a copy");
  check_says(first, "[1] b\n");
  CHECK(check_success(launch_own({})).err == "");
  b.shell("rm -r .cache; touch .cache");
  check_failure(launch_own({}),
                {"host b: it has no rt, and a copy of this one cannot be stored or run there", ".cache"});
}

}  // namespace
}  // namespace rt::test
