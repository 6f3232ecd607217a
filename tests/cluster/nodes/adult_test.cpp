#include <set>

#include "fixtures.hpp"
#include "support/hosts.hpp"

namespace rt::test {
namespace {

constexpr const char* adult = RT_DEPS_DIR "/adult/adult.data";
constexpr Duration time_to_train = 4min;

Words train(const std::string& file, const std::string& out) {
  return {"train",           file, "--label", "c15", "--models", "LightGBM", "--folds", "8",
          "--cpus-per-fold", "1",  "--out",   out,   "--json"};
}

/// One of its workers has begun a fold.
bool is_training(const Node& node) {
  for (const ProcessEntry& process : node.processes()) {
    if (contains(try_read_file("/proc/" + std::to_string(process.pid) + "/maps").value_or(""), "lightgbm"))
      return true;
  }
  return false;
}

/// The nodes that are seen to run an actor, until there are `enough` or the job ends.
std::set<std::string> watch_actors(const Node& head, const Process& job, size_t enough) {
  std::set<std::string> places;
  wait_until([&] {
    const Json actors = head.json({"list", "actors"});
    for (const Json& actor : actors.items()) {
      if (actor["pid"].integer() != 0 && actor["state"].text() != "dead") places.insert(actor["node"].text());
    }
    return places.size() == enough || !job.running();
  });
  return places;
}

TEST_CASE_FIXTURE(
    Network, "eight hosts bag Adult as one does, also when two of them and the control store are killed" *
                 doctest::skip(!may_make_hosts())) {
  check_success(rt(train(adult, "alone"), {}, time_to_train));
  const std::string expected = check_success(rt({"predict", "alone", adult, "--probabilities"})).out;
  REQUIRE(occurrences(expected, "\n") > 32'000);

  const Host& head = add_host("head");
  head.node().start(flags_for("head", {"--head", "--listen", "all"}));
  std::vector<Node> others;
  for (const char* name : {"a", "b", "c", "d", "e", "f", "g"}) {
    const Host& host = add_host(name);
    host.node().start(flags_for(name, host.prepare_to_join(head, head.ipv4() + ":7265")));
    others.push_back(host.node());
  }
  std::filesystem::copy_file(adult, head.file("adult.data"));
  const auto predicts_the_same = [&](const std::string& model) {
    return check_success(head.node().rt({"predict", model, "adult.data", "--probabilities"})).out == expected;
  };

  Instant start = Clock::now();
  Process training = head.node().rt_in_background(train("adult.data", "calm"));
  CHECK(watch_actors(head.node(), training, 8).size() == 8);
  const Result calm = check_success(training.wait(time_to_train));
  MESSAGE("on eight hosts it took ", seconds(Clock::now() - start),
          " s: ", Json::parse(calm.out)["leaderboard"].dump());
  CHECK(predicts_the_same("calm"));
  CHECK(head.node().json({"list", "actors"}).items().size() == 8);

  start = Clock::now();
  Process stormy = head.node().rt_in_background(train("adult.data", "stormy"));
  for (const Node& victim : {others[1], others[4]}) {
    REQUIRE(wait_until([&] { return is_training(victim); }));
    victim.kill();
  }
  REQUIRE_MESSAGE(stormy.wait_for_output("(4 of 8)", time_to_train), stormy.err());
  CHECK(head.node().kill_service("rt-control"));
  CHECK(stormy.running());
  const Result result = check_success(stormy.wait(time_to_train));
  MESSAGE("with the kills it took ", seconds(Clock::now() - start), " s");
  check_says(result, "training it again");
  CHECK(predicts_the_same("stormy"));
}

}  // namespace
}  // namespace rt::test
