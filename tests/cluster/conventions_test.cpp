// What the commands must do alike.
#include <csignal>
#include <filesystem>

#include "support/checks.hpp"
#include "support/sandbox.hpp"

namespace rt::test {
namespace {

const Words train{"train", "--models", "XGBoost", "--folds", "2", "--label", "y", "--json"};
const Words boost{"boost", "--rounds", "2", "--label", "y", "--json"};

struct Furnished : Sandbox {
  Furnished() {
    std::string right = "x,y\n";
    std::string wrong = right;
    for (int row = 0; row < 100; ++row) {
      right += std::to_string(row % 2) + (row % 2 == 0 ? ",a\n" : ",b\n");
      wrong += std::to_string(row % 2) + (row % 2 == 0 ? ",b\n" : ",a\n");
    }
    for (const char* name : {"rows.csv", "right.csv"}) write(name, right);
    write("wrong.csv", wrong);
    write("study.yaml", "{metric: n, mode: max, trials: 2, space: {x: {real: [0, 1]}}}");
  }
  static Words tune(const std::string& script, const Words& flags = {}) {
    return joined(joined({"tune", "study.yaml"}, flags), {"--", "sh", "-c", script});
  }
};

TEST_CASE_FIXTURE(Furnished, "several files after --test are all tested on, and none is trained on") {
  for (const Words& command : {train, boost}) {
    for (const Words& files : {Words{"rows.csv", "--test", "right.csv", "wrong.csv"},
                               Words{"--test", "right.csv", "--test", "wrong.csv", "rows.csv"}}) {
      const Json result = Json::parse(check_success(rt(joined(command, files))).out);
      CHECK(result["rows"].integer() == 100);
      CHECK(
          (command == boost ? result["score"] : result["leaderboard"].items().at(0)["score_test"]).number() ==
          0.5);
    }
  }
}

TEST_CASE_FIXTURE(Furnished,
                  "a bad value gives status 2, and a file that cannot be read or written gives 1") {
  for (const Words& words :
       {joined(train, {"rows.csv", "--time-limit", "0"}), tune("true", {"--time-limit", "0"}),
        Words{"drain", "a", "--timeout", "soon"}, Words{"doctor", "-H", "a", "-H", "b"}})
    CHECK_MESSAGE(rt(words).status == 2, words[0]);
  for (const Words& words :
       {joined(train, {"rows.csv", "--params", "none"}), joined(boost, {"rows.csv", "--params", "none"}),
        joined(train, {"none"}), Words{"doctor", "--hostfile", "none"}})
    CHECK_MESSAGE(rt(words).status == 1, words[0]);
  CHECK(run({"sh", "-c", "\"$0\" --help >/dev/full", rt_program()}, options()).status == 1);
}

TEST_CASE_FIXTURE(Furnished,
                  "a command that succeeds leaves no failed task, and no other writes into its model") {
  start_head({"--num-cpus", "2"});
  for (const Words& words :
       {joined(train, {"rows.csv"}), joined(boost, {"rows.csv", "-o", "model"}), tune("echo '{\"n\": 1}'")})
    check_success(rt(words));
  CHECK(json({"list", "tasks", "--state", "failed"}).dump() == "[]");
  const Words files = list_folder(path("model"));
  check_failure(rt(tune("true", {"-o", "model"})), {"holds a trained model"});
  CHECK(list_folder(path("model")) == files);
  write("again.so", check_success(rt({"job", "library", "1", "--out", "-"})).out);
  check_failure(rt({"submit", "again.so"}), {"the job behind one of rt's commands"});
}

TEST_CASE_FIXTURE(Furnished, "a study that is stopped ends as any job does, and its trials' folders go") {
  start_head({"--num-cpus", "1"});
  Process study = rt_in_background(tune("touch $RT_TRIAL_DIR/large started; sleep 1000"));
  REQUIRE(wait_until([&] { return std::filesystem::exists(path("started")); }));
  REQUIRE(list_folder(temporary()).size() == 1);
  check_success(rt({"job", "stop", "1"}));
  CHECK(study.wait().status == 128 + SIGTERM);
  CHECK(list_folder(temporary()).empty());
}

TEST_CASE_FIXTURE(Furnished, "a bad option is refused before any tuning") {
  write("numbers.csv", read_file(path("rows.csv")) + "2,c\n2,c\n");
  const Result result = rt(joined(train, {"numbers.csv", "--tune", "5", "--threshold", "0.3"}));
  check_failure(result, {"not binary"});
  CHECK_FALSE(contains(result.err, "tuning each"));
}

TEST_CASE_FIXTURE(Sandbox, "a usage line shows the words that follow the flags") {
  for (const auto& [command, words] :
       {std::pair("run", "COMMAND..."), {"tune", "FILE -- PROGRAM..."}, {"build", "SOURCE..."}})
    check_says(rt({command, "--help"}), std::string("[OPTIONS] ") + words);
}

}  // namespace
}  // namespace rt::test
