// The autoscaler with a script, whose machines are all this host.
#include <algorithm>
#include <csignal>
#include <filesystem>

#include "site.hpp"

namespace rt::test {
namespace {

struct Scaled : Sandbox {
  /// The script keeps a file in `held` for each machine. It fails while there is a file `broken`.
  void up(const Words& flags) const {
    std::filesystem::create_directory(path("held"));
    const std::string script =
        write("provide", "#!/bin/sh\ncd " + path() +
                             "\nif [ $1 = stop ]; then [ ! -e stuck ] && rm -f held/$2; exit; fi\n"
                             "if [ -e broken ]; then echo quota exceeded >&2; exit 1; fi\n"
                             "touch held/$2; echo booting; echo localhost\n");
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    check_success(rt(joined({"up", "--script", script, "--port", "0", "--num-cpus", "2",
                             "--object-store-memory", "64MiB", "--unschedulable-grace", "2"},
                            flags)));
  }
  size_t held() const { return list_folder(path("held")).size(); }
  Process hold(int tasks, int cpus) const {
    return rt_in_background({"submit", ERRANDS, "--no-fold", "--", "hold", std::to_string(tasks),
                             std::to_string(cpus), path("go")});
  }
};

TEST_CASE_FIXTURE(Scaled,
                  "the cluster grows from no workers to its limit while work waits, and shrinks back") {
  up({"--max-nodes", "3", "--idle-timeout", "1"});
  CHECK(held() == 0);
  Process job = hold(10, 1);
  REQUIRE_MESSAGE(wait_until([&] { return occurrences(job.out(), "holding") == 6; }), job.err());
  CHECK(held() == 3);
  CHECK(wait_until(
      [&] { return json({"status"})["autoscaler"].text().starts_with("has 3 of at most 3 nodes"); }));
  write("go", "");
  CHECK_FALSE(contains(check_success(job.wait()).err, "no node can"));
  CHECK(wait_until([&] { return held() == 0; }));
  CHECK(live_nodes(head_of(*this)).size() == 1);

  CHECK(check_success(rt({"submit", ERRANDS, "--", "team", "2"})).out == "3 nodes\n");
  check_says(check_success(rt({"run", "--nnodes", "3", "--nproc-per-node", "2", "sh", "-c",
                               "echo $GROUP_RANK of $WORLD_SIZE"})),
             "[5] 2 of 6");
  check_success(rt({"down"}));
  CHECK(held() == 0);
  CHECK(processes().empty());
}

TEST_CASE_FIXTURE(Scaled, "folds that wait bring a node whose memory is not known beforehand") {
  up({"--max-nodes", "1", "--head-cpus", "1"});
  const std::string adult = RT_DEPS_DIR "/adult/adult.data";
  const Process job = rt_in_background({"train", adult, "--label", "c15", "--models", "GBM", "--param",
                                        "GBM.learning_rate=0.000001", "--param",
                                        "GBM.num_boost_round=100000000", "--cpus-per-fold", "1"});
  CHECK_MESSAGE(wait_until([&] { return held() == 1; }), job.err());
}

TEST_CASE_FIXTURE(Scaled, "what no new node could run is unschedulable, and asks for none") {
  up({"--max-nodes", "2"});
  check_failure(hold(1, 3).wait(),
                {"Unschedulable", "the autoscaler has 0 of at most 2 nodes, each with 2 CPUs"});
  check_failure(rt({"submit", ERRANDS, "--", "team", "3"}), {"Unschedulable"});
  CHECK(held() == 0);
}

TEST_CASE_FIXTURE(Scaled,
                  "a provider that keeps failing fails the work with its own words, and may recover") {
  write("broken", "");
  up({"--max-nodes", "1", "--min-nodes", "1"});
  write("go", "");
  check_failure(hold(1, 1).wait(), {"Unschedulable", "quota exceeded"});
  std::filesystem::remove(path("broken"));
  REQUIRE(wait_until([&] { return live_nodes(head_of(*this)).size() == 2; }));
  check_success(hold(1, 1).wait());
}

TEST_CASE_FIXTURE(Scaled, "a machine that cannot be given back still counts, and is shown") {
  for (const char* file : {"stuck", "go"}) write(file, "");
  up({"--max-nodes", "1", "--idle-timeout", "0"});
  check_success(hold(1, 1).wait());
  REQUIRE(wait_until([&] { return contains(json({"status"})["autoscaler"].text(), "cannot give back"); }));
  Process job = hold(1, 1);
  REQUIRE(job.wait_for_output("cannot give back"));
  CHECK(held() == 1);
  std::filesystem::remove(path("stuck"));
  check_success(job.wait());
}

TEST_CASE_FIXTURE(Scaled, "a node near its time limit drains, and another takes the work that is left") {
  up({"--max-nodes", "1", "--time-limit", "4"});
  Process job = hold(1, 1);
  REQUIRE_MESSAGE(wait_until([&] { return occurrences(job.out(), "holding") == 2; }), job.err());
  CHECK(json({"list", "nodes"}).items().at(1)["drained"].boolean());
  CHECK(held() == 1);
  write("go", "");
  check_success(job.wait());
}

TEST_CASE_FIXTURE(Scaled, "no machine is lost when the autoscaler or the whole head is killed") {
  up({"--max-nodes", "1", "--min-nodes", "1"});
  const auto has_node = [&] { return live_nodes(head_of(*this)).size() == 2 && held() == 1; };
  REQUIRE(wait_until(has_node));
  const Words first = list_folder(path("held"));
  REQUIRE(head_of(*this).kill_service("rt-autoscaler"));
  CHECK(wait_until([&] { return has_node() && list_folder(path("held")) != first; }));
  head_of(*this).kill();
  REQUIRE(held() == 1);
  check_success(rt({"down"}));
  CHECK(held() == 0);
}

TEST_CASE_FIXTURE(Sandbox, "the flags of `rt up` are checked before anything starts") {
  const Environment outside{{"SLURM_JOB_ID", std::nullopt}};
  check_failure(rt({"up"}), {"say where the nodes are"});
  check_failure(rt({"up", "--slurm"}, outside), {"--max-nodes"});
  check_failure(rt({"up", "-H", "localhost", "--max-nodes", "2"}), {"--max-nodes is for an autoscaler"});
  check_failure(rt({"up", "--script", write("plain", ""), "--max-nodes", "2"}), {"chmod +x"});
  check_failure(rt({"up", "--hostfile", write("hosts", "a\nb slots=x\n")}),
                {"hosts, line 2: the slots are `x`"});
  CHECK_FALSE(std::filesystem::exists(home()));
}

}  // namespace
}  // namespace rt::test
