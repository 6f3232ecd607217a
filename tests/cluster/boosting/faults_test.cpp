#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "support/hosts.hpp"
#include "tables.hpp"

namespace rt::test {
namespace {

constexpr Duration time_to_end = slack * 2s;

/// The processes of the living actors, or the running tasks, whose row has `word`.
std::vector<pid_t> running(const Node& head, const std::string& kind, const std::string& word) {
  std::vector<pid_t> pids;
  const Json listing = head.json({"list", kind});
  for (const Json& row : listing.items()) {
    const bool is_live = row["state"].text() == "alive" || row["state"].text() == "running";
    if (is_live && contains(row.dump(), word)) pids.push_back(static_cast<pid_t>(row["pid"].integer()));
  }
  return pids;
}

/// `befall` is called in the 26th of 40 rounds. The model must be what it is when nothing happens.
void check_resumes(const Sandbox& box, const std::string& booster, const std::function<void()>& befall) {
  INFO(booster);
  const Words command = boost({"--booster", booster, "--test", "test.csv", "--metric", "log_loss", "--rounds",
                               "40", "--checkpoint-rounds", "10"});
  const Json calm = summary_of(box.rt(command));
  const std::string hold = box.write("hold", "");
  Process training = box.rt_in_background(command, tapped);
  REQUIRE_MESSAGE(training.wait_for_output("round 25 of"), training.err());
  befall();
  CHECK_MESSAGE(training.wait_for_output("; carrying on from round 20\n"), training.err());
  std::filesystem::remove(hold);
  const Result result = training.wait();
  const Json stormy = summary_of(result);
  CHECK_MESSAGE(!contains(result.err, "error"), result);
  CHECK(stormy["score"].number() == doctest::Approx(calm["score"].number()).epsilon(1e-4));
  REQUIRE(stormy["history"]["test"].items().size() == 40);
  CHECK(stormy["history"]["test"].items()[22].number() ==
        doctest::Approx(calm["history"]["test"].items()[22].number()).epsilon(1e-4));
}

TEST_CASE_FIXTURE(
    Sandbox,
    "a killed worker, or the task that leads them, costs only the rounds since the last checkpoint") {
  write_parts(*this, Label::multiclass);
  start_head({"--num-cpus", "2"});
  const auto kill_first = [&](const char* kind, const char* word) {
    return [=, this] { ::kill(running(head_of(*this), kind, word).at(0), SIGKILL); };
  };
  for (const std::string& booster : boosters) check_resumes(*this, booster, kill_first("actors", "Trainer"));
  check_resumes(*this, "xgboost", kill_first("tasks", "boosting::train"));
}

TEST_CASE_FIXTURE(Cluster, "the parts of a lost node are read again by another") {
  write_parts(*this);
  const Node other = add("other");
  check_resumes(*this, "xgboost", [&] {
    CHECK(running(head, "actors", "other").size() == 1);
    other.kill();
  });
}

TEST_CASE_FIXTURE(Network, "hosts train on the parts that each alone has, and name those that are lost" *
                               doctest::skip(!may_make_hosts())) {
  write_parts(*this);
  const Host& head = add_host("head");
  const Host& a = add_host("a");
  const Host& b = add_host("b");
  head.node().start(flags_for("head", {"--head", "--listen", "all"}));
  for (const Host* host : {&a, &b})
    host->node().start(flags_for(host->node().name(), host->prepare_to_join(head, head.ipv4() + ":7265")));
  const auto give = [&](const Host& host, const std::string& from, const std::string& to) {
    std::filesystem::create_directories(host.file("data"));
    std::filesystem::copy_file(path(from), host.file(to));
  };
  for (const auto& [host, name] :
       {std::pair(&head, "data/0.part"), std::pair(&a, "data/1.part"), std::pair(&a, "data/2.part"),
        std::pair(&b, "data/3.part"), std::pair(&b, "test.csv")})
    give(*host, name, name);
  CHECK(check_success(head.node().rt(driver({"nodes", "data/*"}))).out ==
        "data/0.part on head\ndata/1.part on a\ndata/2.part on a\ndata/3.part on b\n");
  for (const std::string& booster : boosters) {
    const Words command =
        boost({"--booster", booster, "--test", "test.csv", "--metric", "log_loss", "--rounds", "10"});
    const Json spread = summary_of(head.node().rt(command));
    CHECK(spread["workers"].integer() == 3);
    CHECK(spread["score"].number() ==
          doctest::Approx(summary_of(rt(command))["score"].number()).epsilon(0.005));
  }

  Process training = head.node().rt_in_background(boost({"--rounds", "1000000", "--eta", "0.0001"}));
  REQUIRE_MESSAGE(training.wait_for_output("round "), training.err());
  b.node().kill();
  check_failure(training.wait(), {"error: data/3.part was lost with node b, and no other node can read it"});
  give(a, "test.csv", "data/0.part");
  check_failure(head.node().rt(boost({})), {"data/0.part has ", "give different parts different names"});

  // A pipe holds the loading up until its node has gone.
  std::filesystem::remove(a.file("data/0.part"));
  REQUIRE(::mkfifo(a.file("data/4.part").c_str(), 0600) == 0);
  Process loading = head.node().rt_in_background(boost({}));
  int pipe = -1;
  REQUIRE_MESSAGE(
      wait_until([&] {
        return (pipe = ::open(a.file("data/4.part").c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)) >= 0;
      }),
      loading.err());
  a.node().kill();
  check_failure(loading.wait(), {"error: data/1.part was lost with node a, and no other node can read it"});
  ::close(pipe);
}

/// Ends a training of jobs.cpp in one of four ways. `when` is in milliseconds, or else in a round that never
/// ends.
void check_ends_cleanly(const Sandbox& box, const std::string& booster, const std::string& way,
                        const Words& when) {
  INFO(booster, ", ", way, ", ", when.empty() ? "in a long round" : when[0]);
  const bool is_own = way == "cancel" || way == "return";
  if (way == "stop") box.start_head({"--num-cpus", "2"});
  Process job = box.rt_in_background(driver(joined({"end", "data/*", booster, is_own ? way : "wait"}, when)),
                                     when.empty() ? tapped : Environment());
  REQUIRE_MESSAGE(job.wait_for_output("midway"), job.err());
  if (way == "interrupt") job.signal(SIGINT);
  if (way == "stop") check_success(box.rt({"stop"}, {}, time_to_end));
  const Result result = job.wait(time_to_end);
  INFO(result);
  CHECK(result.out == (way == "cancel" ? "midway\ncancelled\n" : "midway\n"));
  CHECK((is_own ? result.status == 0 : result.status != 0));
  // The one line says that the job was stopped.
  CHECK(occurrences(result.err, "\n") <= (is_own ? 0 : 1));
  CHECK(wait_until([&] { return box.processes().empty(); }, time_to_end));
}

const Words ways_to_end{"cancel", "return", "interrupt", "stop"};

TEST_CASE_FIXTURE(
    Sandbox,
    "cancelling, returning, Ctrl-C and `rt stop` each end a training with no error or process left") {
  write_parts(*this);
  write("hold", "");
  for (const std::string& booster : boosters) {
    for (const std::string& way : ways_to_end) check_ends_cleanly(*this, booster, way, {});
  }
}

TEST_CASE_FIXTURE(Sandbox, "a training that is shut down at a random moment neither crashes nor hangs") {
  write_parts(*this);
  const auto setting = [](const char* name, int otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoi(value) : otherwise;
  };
  std::mt19937 random(setting("RT_BOOST_SEED", 1));
  for (int round = 0; round < setting("RT_BOOST_ROUNDS", 8); ++round) {
    INFO("round ", round);
    // Loading and starting are short, so early moments are the likelier.
    const size_t span = size_t{25} << random() % 6;
    const std::string milliseconds = std::to_string(random() % span);
    check_ends_cleanly(*this, boosters[random() % 2], ways_to_end[round % ways_to_end.size()],
                       {milliseconds});
  }
}

}  // namespace
}  // namespace rt::test
