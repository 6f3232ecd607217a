#include <csignal>
#include <filesystem>

#include "cluster/jobs.hpp"

using namespace rt::test;

namespace {

const std::string shared_adult = RT_SOURCE_DIR "/../shared/data/adult/";

std::string small_table() {
  std::string text = "size,colour,fits\n";
  for (int i = 0; i < 400; ++i)
    text += std::to_string(i % 40) + (i % 3 == 0 ? ",red," : ",blue,") +
            (i % 40 < 20 ? "\"yes, well\"\n" : "no\n");
  return text;
}

}  // namespace

TEST_CASE("train saves a model and predict uses it, with no cluster left behind") {
  const Sandbox box;
  box.write("train.csv", small_table());
  box.write("new.csv", "colour,size\nred,3\nblue,33\n");
  const rt::Json summary = box.json({"train", "train.csv", "--label", "fits", "--models", "LightGBM",
                                     "--folds", "3", "--test", "train.csv", "--out", "model"});
  CHECK(summary["rows"].integer() == 400);
  CHECK(summary["metric"].text() == "accuracy");
  CHECK(summary["leaderboard"].items().at(0)["model"].text() == "LightGBM");
  CHECK(summary["leaderboard"].items().at(0)["score_test"].number() > 0.9);
  CHECK(box.rt({"predict", "model", "new.csv"}).out == "fits\n\"yes, well\"\nno\n");
  CHECK(box.processes().empty());
}

TEST_CASE("predict reads a file as train did, and answers every row") {
  const Sandbox box;
  std::string table = "x,id,y\n";
  for (int i = 0; i < 300; ++i)
    table += (i % 3 == 0 ? "-999" : std::to_string(i % 50)) + (i % 3 == 0 ? ",1,gap\n" : ",1,value\n");
  box.write("train.csv", table);
  box.write("new.csv", "x,other\n5,a\n,\n-999,a\n-998,a\n");
  box.json({"train", "train.csv", "--label", "y", "--models", "LightGBM", "--folds", "2", "--missing", "-999",
            "--text", "id"});
  CHECK(box.rt({"predict", "rt-model", "new.csv"}).out == "y\nvalue\ngap\ngap\nvalue\n");
}

TEST_CASE("train reads pipes and standard input, calls them by their names, and leaves no copy") {
  const Sandbox box;
  box.write("train.csv", small_table());
  const auto shell = [&](const std::string& line) {
    return run({"bash", "-c", line, Sandbox::rt_program()}, box.options());
  };
  const Result piped =
      shell("cat train.csv | \"$0\" train /dev/stdin --test <(cat train.csv) --label fits --preset fast");
  INFO(piped);
  CHECK(piped.status == 0);
  CHECK(contains(shell("\"$0\" train /dev/stdin --label fit < train.csv").err, "/dev/stdin has no column"));
  CHECK(list_folder(box.temporary()).empty());
}

TEST_CASE("train and predict take parts, gzip and a dash, and train says what it took each column for") {
  const Sandbox box;
  std::string table = "when,y\n";
  for (int i = 0; i < 120; ++i)
    table += std::to_string(1 + i % 12) + "/" + std::to_string(1 + i / 12) + "/2020," +
             (i < 60 ? "early\n" : "late\n");
  box.write("part-1.csv", table);
  box.write("part-2.csv", table);
  box.write("new.csv", "when\n9/2/2020\n2/9/2020\n");
  const auto shell = [&](const std::string& line) {
    return expect_success({line}, run({"bash", "-c", line, Sandbox::rt_program()}, box.options()));
  };
  const std::string flags = " --label y --models LightGBM --folds 2 --date-order dmy --json";
  CHECK(contains(shell("gzip part-2.csv; \"$0\" train part-*" + flags).out, "\"rows\": 240"));
  CHECK(contains(shell("\"$0\" train 'part-*'" + flags).out, "\"rows\": 240"));
  const Result piped = shell("\"$0\" train - < part-2.csv.gz" + flags);
  CHECK(contains(piped.out, "\"rows\": 120"));
  CHECK(contains(piped.err, "2020-01-01"));
  CHECK(shell("\"$0\" predict rt-model - new.csv < new.csv").out == "y\nearly\nlate\nearly\nlate\n");
}

TEST_CASE("train shows a live leaderboard on a terminal and plain lines elsewhere") {
  const Sandbox box;
  box.write("train.csv", small_table());
  const Result plain =
      box.rt({"train", "train.csv", "--label", "fits", "--models", "LightGBM", "--folds", "2"});
  CHECK(contains(plain.err, "(2 of 2)"));
  CHECK_FALSE(contains(plain.err, "\r"));
  const std::string command =
      "'" + Sandbox::rt_program() + "' train train.csv --label fits --models LightGBM --folds 2";
  const std::string screen =
      run({"script", "-qec", command, "/dev/null"}, box.options({{"TERM", "xterm"}})).out;
  CHECK(contains(screen, " 0/2\033[K"));
  CHECK(contains(screen, " 2/2\033[K"));
  CHECK(contains(screen, "####] 2 of 2 folds"));
}

TEST_CASE("train's mistakes get one error that names the cause") {
  const Sandbox box;
  box.write("train.csv", small_table());
  box.write("papers/thesis.txt", "precious");
  const auto error_of = [&](Words flags) {
    flags.insert(flags.begin(), {"train", "train.csv"});
    const Result result = box.rt(flags);
    CHECK(result.status != 0);
    CHECK(occurrences(result.err, "error:") == 1);
    return result.err;
  };
  CHECK(contains(error_of({}), "--label"));
  CHECK(contains(error_of({"--label", "fit"}), "fits"));
  CHECK(contains(error_of({"--label", "fits", "--folds", "1"}), "--folds"));
  CHECK(contains(error_of({"--label", "fits", "--metric", "rmse"}), "--problem regression"));
  CHECK(contains(error_of({"--label", "fits", "--out", "papers"}), "papers"));
  CHECK(contains(error_of({"--label", "fits", "--report", "papers"}), "Is a directory"));
  CHECK(contains(error_of({"--label", "fits", "--models", "LightGBN"}), "LightGBMXT"));
  CHECK(contains(error_of({"--label", "fits", "--preset", "good"}), "fast, default or best"));
  CHECK(contains(error_of({"--label", "fits", "--time-limit", "0"}), "--time-limit"));
  CHECK(contains(error_of({"--label", "fits", "--param", "depth=3"}), "LightGBM.learning_rate=0.1"));
  CHECK(contains(error_of({"--label", "fits", "--param", "GBM.learning_rat=1"}), "learning_rate"));
  CHECK(contains(error_of({"--label", "fits", "--models", "LightGBM", "--param", "LightGBMXT.max_depth=1"}),
                 "--models"));
  CHECK(contains(error_of({"--label", "fits", "--params", "train.csv"}), "train.csv must be JSON"));
  CHECK(contains(error_of({"--label", "size", "--threshold", "0.2"}), "not binary"));
  CHECK_FALSE(std::filesystem::exists(box.path("rt-model.unfinished")));
  CHECK(contains(error_of({"--label", "fits", "--gpus-per-fold", "1.5"}), "--gpus-per-fold is `1.5`"));
  for (const std::string flag : {"--gpus-per-fold", "--cpus-per-fold"}) {
    const std::string error = error_of({"--label", "fits", flag, "900", "--unschedulable-grace", "600"});
    CHECK(occurrences(error, "the largest node") == 1);
    CHECK(contains(error, "lower " + flag));
  }
  CHECK(rt::read_file(box.path("papers/thesis.txt")) == "precious");
}

TEST_CASE("the bagging example scores Adult") {
  const std::string example = RT_BUILD_DIR "/examples/bagging.so";
  const std::string adult = RT_DEPS_DIR "/adult/adult.data";
  const Result result = Sandbox().rt({"submit", example, "--", adult, "c15"});
  INFO(result);
  REQUIRE(result.out.starts_with("out-of-fold accuracy: "));
  CHECK(std::stod(result.out.substr(result.out.find(':') + 1)) >= 0.872);
}

TEST_CASE("Adult's predictions are the same on 1 CPU, on 2, and with a worker killed halfway" *
          doctest::skip(!std::filesystem::exists(shared_adult))) {
  const Sandbox box;
  const auto train = [&](const std::string& out, const Words& flags) {
    Words words{"train",  shared_adult + "train.csv", "--label", "class", "--models", "LightGBM",
                "--test", shared_adult + "test.csv",  "--json",  "--out", out};
    words.insert(words.end(), flags.begin(), flags.end());
    return box.rt_in_background(words);
  };
  const auto predictions = [&](const std::string& model) {
    return box.rt({"predict", model, shared_adult + "test.csv", "--probabilities"}).out;
  };
  const rt::Json best =
      rt::Json::parse(train("one", {"--num-cpus", "1"}).wait().out)["leaderboard"].items().at(0);
  CHECK(best["score_val"].number() >= 0.872);
  CHECK(best["score_test"].number() >= 0.873);
  CHECK(train("two", {"--num-cpus", "2"}).wait().status == 0);

  box.start_head({"--num-cpus", "2"});
  Process wounded = train("killed", {});
  REQUIRE(wounded.wait_for_output("(4 of 8)"));
  ::kill(static_cast<pid_t>(box.json({"list", "actors"}).items().at(0)["pid"].integer()), SIGKILL);
  CHECK(contains(wounded.wait().err, "training it again"));

  const std::string expected = predictions("one");
  CHECK(occurrences(expected, "\n") > 1000);
  CHECK((predictions("two") == expected));
  CHECK((predictions("killed") == expected));
}

TEST_CASE("bench prints every workload") {
  const rt::Json figures = Sandbox().json({"bench", "--seconds", "0.01"});
  CHECK(figures.members().size() == 13);
  for (const auto& [name, value] : figures.members())
    CHECK((value.number() > 0 || name == "idle_cpu_percent"));
}
