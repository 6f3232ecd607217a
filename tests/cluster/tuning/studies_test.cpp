// Studies of C++ functions.
#include <cmath>
#include <set>

#include "support/checks.hpp"
#include "support/hosts.hpp"

namespace rt::test {
namespace {

constexpr const char* adult = RT_DEPS_DIR "/adult/adult.data";

Words study(const Words& arguments) { return joined({"submit", STUDIES, "--no-fold", "--"}, arguments); }

Json result_in(const Result& result) {
  REQUIRE_MESSAGE(result.status == 0, result);
  const std::string rest = result.err.substr(result.err.find("result: ") + 8);
  return Json::parse(rest.substr(0, rest.find('\n')));
}

struct Studies : Sandbox {
  Studies() { start_head({"--num-cpus", "2"}); }
};

TEST_CASE_FIXTURE(
    Studies,
    "a trial that throws, crashes, hangs, reports NaN or reports nothing is marked, and the study goes on") {
  const Json result = result_in(rt(study({"faults"})));
  CHECK(result["score"].number() == 0.5);
  const Words causes{"",
                     "no such layer",
                     "SIGSEGV",
                     "ran for over 2 s",
                     "reported `accuracy` as NaN",
                     "it reported `acc`, but the study's metric is `accuracy`",
                     "never reported `accuracy`"};
  REQUIRE(result["trials"].items().size() == causes.size());
  for (size_t i = 1; i < causes.size(); ++i) {
    const Json& trial = result["trials"].items()[i];
    CHECK(trial["state"].text() == "failed");
    CHECK_MESSAGE(contains(trial["cause"].text(), causes[i]), trial.dump());
  }
}

TEST_CASE_FIXTURE(Studies,
                  "when the first trials all fail alike, the study stops and shows that error once") {
  for (const auto& [how, words] : {std::pair("throw", "no such layer"),
                                   {"acc", "it reported `acc`, but the study's metric is `accuracy`"}}) {
    const Result result = rt(study({"hopeless", how}));
    check_failure(result, {"trials all failed alike"});
    CHECK_MESSAGE(occurrences(result.err, words) == 1, result);
  }
}

TEST_CASE_FIXTURE(Studies, "a bundle that is larger than any node is refused before anything runs") {
  check_failure(rt(study({"large"})), {"cannot run a trial: it needs 64 CPUs", "has 2 CPUs"});
  CHECK(json({"job", "status", "1"})["tasks"]["submitted"].integer() == 0);
}

TEST_CASE_FIXTURE(Studies, "a trial uses OpenMP after the driver has") {
  CHECK(result_in(rt(study({"openmp"}), {{"OMP_NUM_THREADS", std::nullopt}}))["score"].number() == 2);
}

TEST_CASE_FIXTURE(Studies, "a target or a time limit ends a study") {
  const Json reached = result_in(rt(study({"target"})));
  CHECK(reached["score"].number() >= 0.9);
  CHECK(reached["trials"].items().size() < 200);
  CHECK(result_in(rt(study({"limit"})))["trials"].items().at(0)["state"].text() == "waiting");
}

TEST_CASE_FIXTURE(Studies, "paused trials go on from their checkpoints, and copies from their parents'") {
  for (const std::string scheduler : {"3", "4", "5"}) {
    CAPTURE(scheduler);
    const Result ran = rt(study({"climb", scheduler}));
    const Json result = result_in(ran);
    size_t epochs = 0;
    for (const Json& trial : result["trials"].items()) epochs += trial["reached"].integer();
    CHECK(occurrences(ran.out, "epoch\n") == (scheduler == "5" ? 12 * 9 : epochs));
    CHECK(result["best"]["reached"].integer() == 9);
    if (scheduler != "5")
      CHECK(result["score"].number() == doctest::Approx(9 * result["best"]["config"]["x"].number()));
    if (scheduler == "5")
      CHECK(list_folder(path("study5/checkpoints")) == Words{result["best"]["trial"].dump()});
  }
}

TEST_CASE_FIXTURE(
    Network,
    "trials that each span two hosts run allreduce, boosting and bagging, and never block each other" *
        doctest::skip(!may_make_hosts())) {
  const Host& head = add_host("head");
  head.node().start({"--head", "--listen", "all", "--num-cpus", "2"});
  for (const char* name : {"a", "b"}) {
    const Host& host = add_host(name);
    host.node().start(joined(host.prepare_to_join(head, head.ipv4() + ":7265"), {"--num-cpus", "1"}));
  }
  const Result ran = head.node().rt(study({"reduce"}));
  const Json reduced = result_in(ran);
  CHECK_MESSAGE(!contains(ran.err, "stopped this trial"), ran);
  CHECK(reduced["score"].number() == doctest::Approx(2 * 9 * reduced["best"]["config"]["x"].number()));
  std::set<std::string> states;
  for (const Json& trial : reduced["trials"].items()) {
    states.insert(trial["state"].text());
    CHECK(trial["metrics"]["apart"].number() == 1);
  }
  CHECK(states == std::set<std::string>{"finished", "stopped"});
  for (const std::string kind : {"boost", "bag"}) {
    const Json result = result_in(head.node().rt(study({kind, adult}), {}, 3min));
    for (const Json& trial : result["trials"].items()) {
      CHECK_MESSAGE(trial["state"].text() == "finished", trial.dump());
      CHECK(trial["score"].number() > 0.75);
      if (kind == "boost") CHECK(trial["metrics"]["workers"].number() == 2);
    }
  }
}

TEST_CASE_FIXTURE(Network, "the example tunes a network on Adult on four hosts, also when one is killed" *
                               doctest::skip(!may_make_hosts())) {
  const Host& head = add_host("head");
  head.node().start({"--head", "--listen", "all", "--num-cpus", "1"});
  std::vector<Node> others;
  for (const char* name : {"a", "b", "c"}) {
    const Host& host = add_host(name);
    others.emplace_back(host.node())
        .start(joined(host.prepare_to_join(head, head.ipv4() + ":7265"), {"--num-cpus", "1"}));
  }
  for (const bool kills : {false, true}) {
    Process job = head.node().rt_in_background({"submit", EXAMPLE, "--", adult, "c15"});
    const auto has_trial_on_c = [&] {
      const Json nodes = head.node().json({"status"})["nodes"];
      return nodes.items().back()["status"]["free"]["cpus"].number() == 0;
    };
    REQUIRE(wait_until(has_trial_on_c));
    if (kills) others.back().kill();
    const Result result = check_success(job.wait(3min));
    check_says(result, "20 finished.");
    CHECK(contains(result.err, "has lost a node, and runs again") == kills);
    const std::string mark = "The best accuracy is ";
    CHECK_MESSAGE(std::stod(result.out.substr(result.out.find(mark) + mark.size())) > 0.85, result);
  }
}

}  // namespace
}  // namespace rt::test
