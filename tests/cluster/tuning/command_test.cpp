// `rt tune`, and `rt train --tune`.
#include <csignal>
#include <filesystem>

#include "support/checks.hpp"
#include "support/node.hpp"

namespace rt::test {
namespace {

struct Tuned : Sandbox {
  Words tune(const std::string& study, const std::string& script, const Words& flags = {}) const {
    return joined(joined({"tune", write("space.yaml", study), "--json"}, flags),
                  {"--", "/usr/bin/python3", write("train.py", script)});
  }
  Json result_of(const Words& arguments) const { return Json::parse(check_success(rt(arguments)).out); }
};

const std::string one_x = "metric: score\nmode: max\nspace:\n  x: {real: [0, 1]}\n";
const std::string reading_x = "import json, os, sys, time\nx = json.loads(os.environ['RT_CONFIG'])['x']\n";

TEST_CASE_FIXTURE(Tuned, "a program gets its configuration as arguments, and reports in lines of JSON") {
  const Json result =
      result_of(tune("{metric: accuracy, mode: max, trials: 20, searcher: tpe, space: {lr: {real: [1e-4, "
                     "1e-1], log: true}, layers: {int: [2, 4]}, act: {choice: [relu, tanh]}}}",
                     R"(import argparse, json, math
parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float), parser.add_argument("--layers", type=int), parser.add_argument("--act")
given = parser.parse_args()
print("starting", json.dumps(vars(given)), sep="\n")
for epoch in 1, 2:
    print(json.dumps({"epoch": epoch, "accuracy": epoch - abs(math.log10(given.lr) + 2), "seen": given.lr, "loss": math.inf}))
)"));
  CHECK(result["trials"].items().size() == 20);
  CHECK(result["score"].number() > 1.8);
  CHECK(result["best"]["metrics"]["seen"].number() == result["best"]["config"]["lr"].number());
  const std::string folder = path("rt-studies/" + list_folder(path("rt-studies")).at(0));
  CHECK(read_file(folder + "/trials.csv").starts_with("trial,state,accuracy,lr,layers,act,epoch,loss,seen,"));
  CHECK(Json::parse(read_file(folder + "/trials.json"))["score"].number() == result["score"].number());
  CHECK(read_file(folder + "/logs/20.log").starts_with("starting\n"));
}

TEST_CASE_FIXTURE(
    Tuned, "a configuration can come as variables, with conditions, booleans and text as it was written") {
  const Json result = result_of(tune(R"(metric: n
mode: min
searcher: grid
pass: variables
space:
  name: {choice: ["a b", 007]}
  fast: {bool: true, when: {name: "a b"}}
  batch-size: 32
)",
                                     "import os, sys\nprint(sys.argv[1:], *(os.environ.get(name) for name in "
                                     "('NAME', 'FAST', 'BATCH_SIZE')), '\\n{\"n\": 1}')\n",
                                     {"--out", "s"}));
  CHECK(result["trials"].items().size() == 3);
  CHECK(read_file(path("s/logs/2.log")).starts_with("[] a b true 32"));
  CHECK(read_file(path("s/logs/3.log")).starts_with("[] 007 None 32"));
}

TEST_CASE_FIXTURE(Tuned, "all of a file's problems are listed with their lines, before anything runs") {
  const Result result =
      rt(tune("metric: a\nmode: most\ntrails: 5\nspace:\n  lr: {real: [0, 1], log: true}\n  n: {int: [4, "
              "2]}\n  k: {rael: [0, 1]}\n",
              "open('ran', 'w')"));
  check_failure(result, {"line 2: mode: it is `most`, but must be one of max, min",
                         "line 3: trails: there is no such key; the nearest is `trials`",
                         "line 5: space.lr: its log range [0, 1] includes zero",
                         "line 6: space.n: its range [4, 2] is reversed", "the nearest is `real`"});
  check_failure(rt(tune("metric: [a\n", "")), {"space.yaml, line 2: this is not YAML"});
  check_failure(rt(tune(one_x, "")), {"needs an end"});
  check_failure(rt(tune(one_x + "trials: 1\nresources: {gpus: 1}\n", "open('ran', 'w')")),
                {"it needs 1 CPUs, 1 GPUs"});
  check_failure(rt(tune("a: &a [1, 1, 1, 1, 1, 1, 1, 1]\nb: &b [*a, *a, *a, *a, *a, *a, *a, *a]\nc: &c [*b, "
                        "*b, *b, *b, *b, *b, *b, *b]\n"
                        "d: &d [*c, *c, *c, *c, *c, *c, *c, *c]\ne: &e [*d, *d, *d, *d, *d, *d, *d, *d]\nf: "
                        "[*e, *e, *e, *e]\n",
                        "")),
                {"over 100000 settings"});
  CHECK_FALSE(std::filesystem::exists(path("ran")));
  CHECK_FALSE(std::filesystem::exists(path("rt-studies")));
}

TEST_CASE_FIXTURE(
    Tuned, "a program's failures are marked, and a mistake in all of them is shown once and can be mended") {
  const Json result = result_of(
      tune("metric: score\nmode: max\nsearcher: grid\ntrial_timeout: 2\nspace: {x: {int: [0, 4]}}\n",
           reading_x + R"(
if x == 1: sys.exit("out of range")
if x == 2: time.sleep(600)
print({"score": x} if x == 3 else json.dumps({"score": float("nan") if x == 4 else x}))
)"));
  const Words causes{"", "exited with status 1\n  | out of range", "ran for over 2 s", "use json.dumps",
                     "as NaN"};
  for (size_t i = 1; i < causes.size(); ++i)
    CHECK_MESSAGE(contains(result["trials"].items().at(i)["cause"].text(), causes[i]), result.dump());
  CHECK(processes().empty());

  const Result broken = rt(tune(one_x + "trials: 8\n", "import absent_module"));
  CHECK_MESSAGE(occurrences(broken.err, "No module named") == 1, broken);
  check_failure(broken, {"all failed alike"});
  const Json mended = result_of(tune(one_x + "trials: 8\n", "print('{\"score\": 1}')"));
  for (const Json& trial : mended["trials"].items()) CHECK(trial["state"].text() == "finished");
  check_failure(rt({"tune", path("space.yaml"), "--", "./absent"}), {"cannot run ./absent: No such file"});
}

TEST_CASE_FIXTURE(Tuned, "a paused program is ended, and goes on from the file that it named") {
  const Json result = result_of(
      tune(one_x + "trials: 9\nscheduler: asha_pausing\nmax_time: 9\nmax_concurrent: 1\n", reading_x + R"(
x = 1 / int(os.environ["RT_TRIAL"])  # The best is the first, which has no rival yet and so is paused.
epoch = int(open(os.environ["RT_CHECKPOINT"]).read()) if "RT_CHECKPOINT" in os.environ else 0
first = epoch + 1
while True:
    epoch += 1
    saved = os.path.join(os.environ["RT_TRIAL_DIR"], str(epoch))
    with open(saved, "w") as file: file.write(str(epoch))
    print(json.dumps({"epoch": epoch, "score": x * epoch, "first": first, "checkpoint": saved}))
    time.sleep(0.01)
)"));
  CHECK(result["best"]["reached"].integer() == 9);
  CHECK(result["best"]["metrics"]["first"].integer() > 1);
  CHECK(processes().empty());
  CHECK(list_folder(temporary()).empty());
}

TEST_CASE_FIXTURE(
    Tuned,
    "a checkpoint that the program has since written again, or is writing, is not taken for the report's") {
  const std::string report = "print(json.dumps({'epoch': 1, 'score': '0.5', 'checkpoint': 'saved'})";
  const auto is_kept = [&](const std::string& before, const std::string& after) {
    std::filesystem::remove_all(path("study"));
    const Json result = result_of(tune(one_x + "max_time: 1\ntrials: 1",
                                       reading_x + before + report + after + ", flush=True)\ntime.sleep(60)",
                                       {"--out", "study"}));
    CHECK(result["score"].number() == 0.5);
    return std::filesystem::exists(path("study/checkpoints/1"));
  };
  CHECK(is_kept("open('saved', 'w').write('1')\n", ""));
  CHECK(!is_kept("file = open('saved', 'w')\n", ""));
  CHECK(!is_kept("open('saved', 'w').write('2')\n",
                 R"( + '\n{"epoch": 2, "score": 1, "checkpoint": "saved"}\n')"));
}

TEST_CASE_FIXTURE(Tuned,
                  "a real number keeps its point, and no parameter replaces a variable that programs need") {
  const std::string study = "{metric: score, mode: max, trials: 1, pass: variables, space: ";
  check_success(rt(tune(study + "{x: {choice: [1.0]}}}",
                        reading_x + "assert os.environ['X'] == repr(x) == '1.0'\nprint('{\"score\": 1}')")));
  check_failure(rt(tune(study + "{path: bool}}", "")), {"would replace the variable PATH"});
}

TEST_CASE_FIXTURE(
    Tuned,
    "after Ctrl-C or the loss of the head a study resumes with every finished trial, and can be extended") {
  const auto command = [&](const std::string& trials) {
    return tune(one_x,
                reading_x +
                    "open('runs', 'a').write('.')\nwhile os.path.exists('hold' + os.environ['RT_TRIAL']): "
                    "time.sleep(0.02)\nprint(json.dumps({'score': x}))\n",
                {"--trials", trials});
  };
  const auto has_run = [&](size_t count) {
    return wait_until([&] { return try_read_file(path("runs")).value_or("").size() == count; });
  };
  for (const char* file : {"hold3", "hold5"}) write(file, "");
  start_head({"--num-cpus", "1"});
  Process first = rt_in_background(command("6"));
  REQUIRE(has_run(3));
  first.signal(SIGINT);
  const Result interrupted = first.wait();
  CHECK(interrupted.status == 130);
  check_says(interrupted, "the same command resumes");

  std::filesystem::remove(path("hold3"));
  Process second = rt_in_background(command("6"));
  REQUIRE(has_run(6));
  head_of(*this).kill();
  second.wait();

  std::filesystem::remove(path("hold5"));
  const Json whole = result_of(command("6"));
  CHECK(read_file(path("runs")).size() == 8);
  CHECK(whole["trials"].items().at(0).dump() == Json::parse(interrupted.out)["trials"].items().at(0).dump());
  CHECK(result_of(command("9"))["trials"].items().size() == 9);
  CHECK(read_file(path("runs")).size() == 11);
}

TEST_CASE_FIXTURE(Tuned, "--seed stands for the file's") {
  const auto score = [&](const std::string& line, const Words& flags) {
    return result_of(tune(one_x + "trials: 1\n" + line, reading_x + "print(json.dumps({'score': x}))",
                          flags))["score"]
        .number();
  };
  const double by_flag = score("seed: 1\n", {"--seed", "7", "--out", "flag"});
  CHECK(by_flag == score("seed: 7\n", {}));
  CHECK(by_flag != score("seed: 1\n", {}));
}

TEST_CASE_FIXTURE(Tuned, "a terminal shows a bar and the best so far") {
  tune(one_x + "trials: 3\n", reading_x + "time.sleep(0.2)\nprint(json.dumps({'score': x}))");
  const Result result = check_success(
      run({"script", "-qec", rt_program() + " tune space.yaml --num-cpus 1 -- /usr/bin/python3 train.py",
           "/dev/null"},
          options({{"TERM", "xterm"}})));
  for (const char* words : {"] 1 of 3 trials, 1 running", "best score 0.", "3 trials in "})
    check_says(result, words);
}

TEST_CASE_FIXTURE(Sandbox, "`rt train --tune` adds the tuned model to the ensemble") {
  const std::string adult = read_file(RT_DEPS_DIR "/adult/adult.data");
  write("small.csv", adult.substr(0, adult.find('\n', 200'000)));
  // Five neighbours are too few for a good log loss.
  const Result result = check_success(
      rt({"train", "small.csv", "--label", "c15", "--models", "KNeighborsUnif,LightGBM", "--param",
          "LightGBM.learning_rate=0.2", "--folds", "3", "--tune", "6", "--keep-all", "--json"},
         {}, 3min));
  check_says(result, "tuning took the log_loss of KNeighborsUnif from ");
  CHECK(contains(result.out, "\"KNeighborsUnif_Tuned\""));
  CHECK_FALSE(contains(result.err, "learning_rate="));
  CHECK(occurrences(check_success(rt({"predict", "rt-model", "small.csv"})).out, "\n") > 1000);
  CHECK(list_folder(path()) == Words{"rt-model", "small.csv", "tmp"});
}

}  // namespace
}  // namespace rt::test
