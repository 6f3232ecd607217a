#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "tables.hpp"

namespace rt::test {
namespace {

/// What `rt predict` scores on test.csv: the accuracy, or the RMSE.
double stored_score(const Sandbox& box, Label label) {
  const Words answers = split(check_success(box.rt({"predict", "rt-model", "test.csv"})).out, '\n');
  const Words lines = rows(2000, 2500, label);
  double sum = 0;
  for (size_t row = 0; row < lines.size(); ++row) {
    const std::string truth = split(lines[row], ',').back();
    const std::string& answer = answers.at(row + 1);
    sum += label == Label::number ? std::pow(std::stod(truth) - std::stod(answer), 2) : truth == answer;
  }
  return label == Label::number ? std::sqrt(sum / lines.size()) : sum / lines.size();
}

TEST_CASE_FIXTURE(
    Sandbox, "both boosters learn classes and numbers, and `rt predict` gets the score that they report") {
  for (const auto& [label, problem] :
       {std::pair(Label::binary, "binary"), std::pair(Label::multiclass, "multiclass"),
        std::pair(Label::number, "regression")}) {
    write_parts(*this, label);
    for (const std::string& booster : boosters) {
      const Result result = rt(boost(
          {"--test", "test.csv", "--booster", booster, "--workers", "3", "--rounds", "20", "--eta", "0.3"}));
      INFO(result);
      const Json summary = summary_of(result);
      CHECK(summary["problem"].text() == problem);
      CHECK(summary["rows"].integer() == 2000);
      CHECK(summary["workers"].integer() == 3);
      const double score = summary["score"].number();
      CHECK((label == Label::number ? score < 6 : score > 0.9));
      CHECK(stored_score(*this, label) == doctest::Approx(score));
      REQUIRE(summary["history"]["test"].items().size() == 20);
      CHECK(summary["history"]["test"].items().back().number() == doctest::Approx(score).epsilon(1e-4));
      CHECK(list_folder(path("rt-model")) == (booster == "xgboost"
                                                  ? Words{"fold-1.bin", "model.rt", "xgboost.json"}
                                                  : Words{"fold-1.bin", "lightgbm.txt", "model.rt"}));
      CHECK_FALSE(contains(result.err, "pid"));
    }
  }
  CHECK(processes().empty());
}

TEST_CASE_FIXTURE(Sandbox, "workers that each lack a category or a class learn what one worker does") {
  Words lines = rows(0, 2000);
  std::ranges::sort(
      lines, {}, [](const std::string& line) { return line.substr(line.find_first_not_of("0123456789,")); });
  write("data/0.part", heading + text_of(lines));
  // Fewer rows than workers.
  write("valid.csv", heading + text_of(rows(0, 2)));
  write("test.csv", heading + text_of(rows(2000, 2500)));
  for (const std::string& booster : boosters) {
    const auto loss = [&](const char* workers) {
      return summary_of(rt(boost({"--booster", booster, "--workers", workers, "--rounds", "15", "--metric",
                                  "log_loss", "--valid", "valid.csv", "--test", "test.csv"})))["score"]
          .number();
    };
    CHECK(loss("5") == doctest::Approx(loss("1")).epsilon(0.005));
  }
}

TEST_CASE_FIXTURE(Sandbox, "four workers score on Adult as one does") {
  const Words lines = split(read_file(RT_DEPS_DIR "/adult/adult.data"), '\n');
  for (int part = 0; part < 5; ++part)
    write(part < 4 ? "data/" + std::to_string(part) : "test",
          text_of({lines.begin() + part * 6500, lines.begin() + (part + 1) * 6500}));
  const auto accuracy = [&](const char* workers) {
    return summary_of(rt({"boost", "data/*", "--label", "c15", "--test", "test", "--json", "--workers",
                          workers, "--cpus-per-worker", "0.25"}))["score"]
        .number();
  };
  const double alone = accuracy("1");
  CHECK(alone > 0.86);
  CHECK(std::abs(accuracy("4") - alone) <= 0.0005);
}

TEST_CASE_FIXTURE(Sandbox, "early stopping keeps the best round, and the history goes on past it") {
  write_parts(*this);
  for (const std::string& booster : boosters) {
    const Json summary =
        summary_of(rt(boost({"--booster", booster, "--valid", "test.csv", "--test", "test.csv", "--metric",
                             "log_loss", "--rounds", "1000", "--eta", "0.5", "--early-stopping", "7"})));
    const Json::Array& losses = summary["history"]["valid"].items();
    const auto best = std::ranges::min_element(losses, {}, &Json::number);
    CHECK(summary["rounds"].integer() == best - losses.begin() + 1);
    CHECK(std::ssize(losses) == summary["rounds"].integer() + 7);
    CHECK(summary["score"].number() == doctest::Approx(best->number()).epsilon(1e-4));
  }
}

TEST_CASE_FIXTURE(Sandbox, "a shell may expand the patterns, and weights count") {
  write("0.part", "a,w,y\n" + text_of(Words(20, "1,9,yes")) + "2,1,no\n");
  write("1.part", "a,w,y\n" + text_of(Words(40, "1,1,no")));
  write("2.part", "a,w,y\n1,0,no\n");
  write("0.test", "a,y\n1,yes\n");
  write("1.test", "a,y\n1,yes\n");
  const Json summary = summary_of(rt({"boost", "0.part", "1.part", "2.part", "--test", "0.test", "1.test",
                                      "--label", "y", "--weight", "w", "--rounds", "3", "--json"}));
  CHECK(summary["rows"].integer() == 61);
  CHECK(summary["score"].number() == 1);
}

TEST_CASE_FIXTURE(Sandbox, "a mistake gets one error that names it") {
  write_parts(*this, Label::number);
  write("odd.csv", "a,b,y\n1,2,3\n");
  write("negative.csv", std::string(heading) + "1,2,red,-3\n");
  write("bare/0", heading);
  write("bare/1", "");
  const std::vector<std::pair<Words, std::string>> mistakes{
      {boost({"--param", "max_dept=3"}), "XGBoost has no parameter \"max_dept\""},
      {boost({"--booster", "lightgbm", "--param", "num_leaves=1"}), "num_leaves must be a whole number"},
      {boost({"--subsample", "0.5"}), "pass it as --param subsample=VALUE"},
      {boost({"--param", "n_estimators=3"}), "use --rounds"},
      {boost({"--param", "objective=binary:logistic"}), "is not for a regression problem"},
      {boost({"--early-stopping", "3", "--test", "test.csv"}), "--valid"},
      {boost({"--metric", "f1"}), "f1 cannot score a regression"},
      {boost({"--label", "colours"}), "did you mean \"colour\""},
      {boost({"--test", "absent*"}), "no file matches absent*"},
      {boost({"--gpus-per-worker", "1", "--num-gpus", "0"}), "no room for 1 worker of --gpus-per-worker 1"},
      {boost({"--out", "data"}), "which is not part of a model"},
      {{"boost", "data/*", "odd.csv", "--label", "y"}, "odd.csv has no column \"colour\""},
      {{"boost", "bare/*", "--label", "y"}, "has a header but no rows"},
      {{"boost", "data", "--label", "y"}, "Is a directory"},
      // Only one worker has the row.
      {{"boost", "data/*", "negative.csv", "--label", "y", "--workers", "3", "--param",
        "objective=count:poisson"},
       "label must be nonnegative"}};
  for (const auto& [arguments, words] : mistakes) {
    const Result result = rt(arguments);
    check_failure(result, {words});
    CHECK_MESSAGE(occurrences(result.err, "error") == 1, result);
    CHECK_MESSAGE(!contains(result.err, "boosting::"), result);
  }
}

TEST_CASE_FIXTURE(
    Sandbox, "a granted GPU goes to a CUDA build of XGBoost, and any other says once that it cannot use it") {
  write_parts(*this);
  const Words command =
      boost({"--num-gpus", "2", "--num-cpus", "2", "--gpus-per-worker", "1", "--rounds", "2"});
  const Result plain = check_success(rt(command));
  CHECK(occurrences(plain.err, "XGBoost cannot use the GPU it was granted") == 1);
  CHECK(summary_of(plain)["workers"].integer() == 2);
  const Result cuda = check_success(rt(command, tapped));
  check_says(cuda, "XGBoost was given device=cuda");
  CHECK_FALSE(contains(cuda.err, "cannot use the GPU"));
  Environment half_blind = tapped;
  half_blind.emplace("BLIND_GPU", "1");
  const Result mixed = check_success(rt(command, half_blind));
  check_says(mixed, "its CUDA finds no device");
  CHECK_FALSE(contains(mixed.err, "device=cuda"));
  const Result shared =
      check_success(rt(boost({"--num-gpus", "1", "--gpus-per-worker", "0.5", "--workers", "2"}), tapped));
  CHECK(occurrences(shared.err, "cannot share a GPU") == 1);
  CHECK_FALSE(contains(shared.err, "device=cuda"));
}

TEST_CASE_FIXTURE(Sandbox,
                  "two trainings awaited at once both finish, on one matrix or two, and on few CPUs") {
  write_parts(*this);
  for (const char* cpus : {"1", "2"})
    CHECK(check_success(rt(driver({"two", "data/*"}, {"--num-cpus", cpus}))).out ==
          "5 and 6 rounds\n7 and 8 rounds\n");
}

TEST_CASE_FIXTURE(Sandbox, "a training makes do with the CPUs that an actor leaves") {
  write_parts(*this);
  CHECK(check_success(rt(driver({"beside", "data/*"}, {"--num-cpus", "2"}))).out == "1 worker\n");
}

TEST_CASE_FIXTURE(Sandbox, "the boosting example saves a model, and its histories are runs") {
  write_parts(*this);
  start_head({"--num-cpus", "2"});
  check_says(check_success(rt({"submit", EXAMPLE, "--", "data/*", "test.csv", "y", "rt-model"})), "saved ");
  CHECK(stored_score(*this, Label::binary) > 0.9);
  const auto is_stored = [&] {
    return std::ranges::any_of(std::filesystem::recursive_directory_iterator(home()), [](const auto& entry) {
      const std::string runs = entry.path().extension() == ".runs" ? read_file(entry.path()) : "";
      return contains(runs, "XGBoost") && contains(runs, "LightGBM 2") && contains(runs, "valid");
    });
  };
  CHECK(wait_until(is_stored));
}

TEST_CASE_FIXTURE(Sandbox, "a terminal shows a bar and the scores") {
  write_parts(*this, Label::binary);
  const std::string command = rt_program() + " " + join(boost({"--rounds", "5"}), " ");
  check_says(check_success(run({"script", "-qec", command, "/dev/null"}, options({{"TERM", "xterm"}}))),
             "####] round 5 of 5: train ");
}

}  // namespace
}  // namespace rt::test
