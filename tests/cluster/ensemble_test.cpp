// `rt train` with several models.
#include <cmath>
#include <csignal>
#include <filesystem>
#include <random>

#include "base/text.hpp"
#include "cluster/http/client.hpp"
#include "support/node.hpp"

namespace rt::test {
namespace {

std::string example(const std::string& name) { return RT_BUILD_DIR "/examples/" + name + ".so"; }

/// y adds a chequerboard over a and b, which neighbours can learn and stumps cannot, to an effect of colour,
/// which neighbours do not see. As a class, it is whether both are high; a tenth of those are wrong.
std::string chequered(int rows, unsigned seed, bool as_class) {
  std::mt19937 random(seed);
  std::string text = "a,b,colour,y\n";
  for (int row = 0; row < rows; ++row) {
    const unsigned a = random() % 100;
    const unsigned b = random() % 100;
    const bool is_red = random() % 2 == 0;
    const bool is_dark = (a < 50) == (b < 50);
    text += std::to_string(a) + "," + std::to_string(b) + (is_red ? ",red," : ",blue,");
    if (as_class) text += (is_red && is_dark) == (random() % 10 != 0) ? "yes\n" : "no\n";
    if (!as_class) text += std::to_string((is_red ? 10 : 0) + (is_dark ? 10 : 0) + 0.001 * a) + "\n";
  }
  return text;
}

const Json& row_of(const Json& summary, const std::string& model) {
  for (const Json& row : summary["leaderboard"].items()) {
    if (row["model"].text() == model) return row;
  }
  throw std::runtime_error(model + " is not in " + summary.dump());
}

struct Tables : Sandbox {
  explicit Tables(bool as_class = true) {
    write("train.csv", chequered(400, 1, as_class));
    write("test.csv", chequered(200, 2, as_class));
  }

  static Words command(const std::string& flags) {
    return split("train train.csv --label y --test test.csv " + flags, ' ');
  }
  Json train(const std::string& flags) const { return json(command(flags)); }
  std::string predict(const std::string& model, const Words& flags = {"--proba"}) const {
    return expect_success({"predict"}, rt(joined({"predict", model, "test.csv"}, flags))).out;
  }

  /// Worked out from what `rt predict` prints: accuracy, or RMSE.
  double score_of(const std::string& model, const Words& flags = {}) const {
    const Words answers = split(predict(model, flags), '\n');
    const Words rows = split(read_file(path("test.csv")), '\n');
    const bool as_class = answers.at(1) == "yes" || answers.at(1) == "no";
    double sum = 0;
    for (size_t row = 1; row <= 200; ++row) {
      const std::string label = split(rows[row], ',').back();
      sum += as_class ? static_cast<double>(answers.at(row) == label)
                      : std::pow(std::stod(answers.at(row)) - std::stod(label), 2);
    }
    return as_class ? sum / 200 : std::sqrt(sum / 200);
  }
};

struct Amounts : Tables {
  Amounts() : Tables(false) {}
};

const std::string quick = "--folds 2 --param GBM.num_boost_round=30 --param GBM.learning_rate=0.2 ";

TEST_CASE_FIXTURE(Tables, "every model is scored on the test rows, and only those with weight are stored") {
  const Json summary = train(quick + "--models gbm,RF,KNN");
  const Json::Array& rows = summary["leaderboard"].items();
  REQUIRE(rows.size() == 8);
  CHECK(score_of("rt-model") == doctest::Approx(row_of(summary, "WeightedEnsemble")["score_test"].number()));
  train(quick + "--models gbm,RF,KNN --keep-all --out all");
  CHECK(predict("all") == predict("rt-model"));
  int dropped = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string& model = rows[i]["model"].text();
    if (i > 0) CHECK(rows[i]["score_val"].number() <= rows[i - 1]["score_val"].number());
    if (model == summary["best"].text()) continue;
    CHECK(score_of("all", {"--model", model}) == doctest::Approx(rows[i]["score_test"].number()));
    const bool is_stored = rt({"predict", "rt-model", "test.csv", "--model", model}).status == 0;
    CHECK(is_stored == (rows[i]["weight"].number() > 0));
    dropped += is_stored ? 0 : 1;
  }
  CHECK(dropped > 0);
}

TEST_CASE_FIXTURE(Tables, "a model that fails costs only its own row") {
  const Environment broken{{"RT_LIGHTGBM_LIBRARY", write("broken.so", "not a library")}};
  const Result result = rt(command("--models LightGBM,KNN --json"), broken);
  INFO(result);
  REQUIRE(result.status == 0);
  CHECK(Json::parse(result.out)["leaderboard"].items().size() == 3);
  CHECK(contains(Json::parse(result.out)["left_out"].items().at(0)["reason"].text(), "broken.so"));
  CHECK(occurrences(result.err, "broken.so") == 1);
  const std::string earlier = predict("rt-model");
  CHECK(contains(rt(command("--models LightGBM"), broken).err, "error: no model could be trained"));
  CHECK(predict("rt-model") == earlier);
}

TEST_CASE_FIXTURE(Tables, "after Ctrl-C or a crash, the same command resumes to the same model") {
  const std::string flags = "--models LightGBM --folds 20 --param LightGBM.num_leaves=8 --num-cpus 1 ";
  train(flags + "--out whole");
  Process first = rt_in_background(command(flags + "--json"));
  REQUIRE(first.wait_for_output("(2 of 20)"));
  for (const pid_t worker : processes_named("rt-worker")) ::kill(worker, SIGSTOP);
  CHECK(contains(rt(command(flags + "--json")).err, "another training is using"));
  first.signal(SIGINT);
  CHECK(contains(first.wait().err, "the same command resumes"));

  Process second = rt_in_background(command(flags + "--json"));
  REQUIRE(second.wait_for_output(" of 20)"));
  for (const ProcessEntry& process : processes()) ::kill(process.pid, SIGKILL);
  CHECK(contains(second.wait().err, "resuming from"));
  REQUIRE(wait_until([&] { return processes().empty(); }));

  const Result third = rt(command(flags + "--json"));
  CHECK(occurrences(third.err, " of 20)") <= 17);
  CHECK(predict("rt-model") == predict("whole"));
  CHECK_FALSE(std::filesystem::exists(path("rt-model.unfinished")));
}

TEST_CASE_FIXTURE(Amounts,
                  "a time limit ends folds that would go on for ever, and any limit leaves a model") {
  const std::string endless =
      "--models GBM --param GBM.learning_rate=0.000001 --param GBM.num_boost_round=100000000 ";
  const Instant start = Clock::now();
  const Json summary = train(endless + "--time-limit 2s --folds 2");
  CHECK(Clock::now() - start < 5 * 2s);
  CHECK(score_of("rt-model") == doctest::Approx(summary["leaderboard"].items().at(0)["score_test"].number()));
  const Json hurried = train(endless + "--time-limit 0.001");
  CHECK(hurried["left_out"].items().size() == 3);
  CHECK(score_of("rt-model") == doctest::Approx(row_of(hurried, "Baseline")["score_test"].number()));
}

TEST_CASE_FIXTURE(Amounts, "a stack is kept when it helps on held-out rows, and can be refitted") {
  const std::string flags =
      "--models LightGBM,KNeighborsDist --folds 3 --param LightGBM.num_leaves=2 --param "
      "LightGBM.learning_rate=0.5 ";
  const double plain = row_of(train(flags + "--out plain"), "WeightedEnsemble")["score_test"].number();
  const Json stacked = train(flags + "--preset best --importance");
  CHECK(row_of(stacked, "LightGBM_L2")["weight"].number() > 0);
  CHECK(score_of("rt-model") == doctest::Approx(row_of(stacked, "WeightedEnsemble")["score_test"].number()));
  CHECK(score_of("rt-model") < 0.8 * plain);
  const Json refitted = train(flags + "--stack --refit --out refitted");
  CHECK(score_of("refitted") == doctest::Approx(row_of(refitted, "WeightedEnsemble")["score_test"].number()));
  CHECK(score_of("refitted") < 0.8 * plain);
  CHECK(list_folder(path("refitted")) == Words{"fold-1.bin", "fold-2.bin", "fold-3.bin", "model.rt"});
}

TEST_CASE_FIXTURE(Tables, "a stack that gains nothing is left out") {
  std::string table = "a,y\n";
  for (int row = 0; row < 300; ++row) table += row % 2 == 0 ? "1,yes\n" : "5,no\n";
  write("train.csv", table);
  const Result result = rt(command(quick + "--models LightGBM --stack"));
  CHECK(contains(result.err, "stacking is left out"));
  CHECK_FALSE(contains(result.out, "_L2"));
}

TEST_CASE_FIXTURE(Tables, "the same seed gives the same ensemble on one node and on three") {
  const std::string flags = quick + "--models LightGBM,XGB,XT,KNN --stack --cpus-per-fold 1 --seed 5 ";
  train(flags + "--num-cpus 1 --out one");
  start_head({"--num-cpus", "1"});
  for (const char* name : {"a", "b"}) add_node(*this, name, {"--num-cpus", "2"});
  train(flags + "--out three");
  CHECK(read_file(path("one/model.rt")) == read_file(path("three/model.rt")));
}

TEST_CASE_FIXTURE(Tables, "parameters come from a file or a flag, which wins, and a threshold is kept") {
  write("params.json", R"({"LightGBM": {"num_boost_round": 1, "extra_trees": false}})");
  const std::string flags = "--models LightGBM --folds 2 --metric roc_auc ";
  train(flags + "--params params.json --out file");
  train(flags + "--param lightgbm.num_boost_round=1 --out flag");
  train(flags + "--param LightGBM.num_boost_round=9 --params params.json --threshold 0 --out both");
  CHECK(predict("file") == predict("flag"));
  CHECK(std::filesystem::file_size(path("both/fold-1.bin")) >
        std::filesystem::file_size(path("file/fold-1.bin")));
  CHECK_FALSE(contains(predict("both", {}), "no"));
}

TEST_CASE_FIXTURE(Tables, "weights sway the model, and groups keep it from learning rows by heart") {
  std::mt19937 random(1);
  std::string weighed = "a,w,y\n";
  std::string grouped = "a,person,y\n";
  for (int row = 0; row < 300; ++row) {
    weighed += std::to_string(row % 7) + (row % 3 == 0 ? ",9,yes\n" : ",1,no\n");
    const std::string line =
        std::to_string(row) + ",p" + std::to_string(row) + (random() % 2 == 0 ? ",yes\n" : ",no\n");
    for (int copy = 0; copy < 4; ++copy) grouped += line;
  }
  write("train.csv", weighed);
  train(quick + "--models LightGBM --weight w");
  CHECK_FALSE(contains(predict("rt-model", {}), "no"));
  write("train.csv", grouped);
  CHECK(row_of(train("--models KNeighborsDist --drop person"), "KNeighborsDist")["score_val"].number() >
        0.95);
  CHECK(row_of(train("--models KNeighborsDist --group person"), "KNeighborsDist")["score_val"].number() <
        0.7);
}

TEST_CASE_FIXTURE(Tables, "tiny and lopsided tables end in a model or one clear error") {
  const auto outcome = [&](const std::string& table, const std::string& flags) {
    write("odd.csv", table);
    Result result = rt(split("train odd.csv --label y --importance " + flags, ' '));
    INFO(result);
    CHECK(occurrences(result.err, "error:") == (result.status == 0 ? 0 : 1));
    CHECK_FALSE(contains(result.err, " failed"));
    return result;
  };
  CHECK(outcome(chequered(20, 1, true), "--stack --folds 2 --param CAT.iterations=9").status == 0);
  CHECK(outcome(chequered(20, 1, false), "--preset fast --folds 8 --refit").status == 0);
  CHECK(
      outcome(chequered(40, 1, true) + "1,1,red,odd\n2,2,red,\n", "--preset fast --metric roc_auc").status ==
      0);
  CHECK(contains(outcome(chequered(5, 3, true), "--seed 0").err, "lower --folds"));
  CHECK(contains(outcome("a,y\n1,same\n2,same\n3,same\n", "--seed 0").err, "same"));
  CHECK(outcome("a,y\n1,\n2,\n3,\n", "--seed 0").status == 1);
}

TEST_CASE_FIXTURE(Tables, "the report stands alone, ranks the columns, and shows users' text as text") {
  std::string table = "<img src=x>,noise,y\n";
  for (int row = 0; row < 300; ++row)
    table +=
        std::to_string(row % 10) + "," + std::to_string(row % 7) + (row % 10 < 5 ? ",<b>low\n" : ",high\n");
  write("train.csv", table);
  const Json summary = json(split("train train.csv --label y --models RF --report out/report.html", ' '));
  CHECK(summary["importances"].items().at(0)["column"].text() == "<img src=x>");
  CHECK(summary["importances"].items().at(0)["importance"].number() > 0.3);
  CHECK(summary["importances"].items().at(1)["importance"].number() < 0.05);
  const std::string html = read_file(path("out/report.html"));
  for (const char* part : {"RandomForestGini", "&#60;img src=x&#62;", "&#60;b&#62;low", ">150<"})
    CHECK(contains(html, part));
  for (const char* part : {"<img", "<b>", "<script", "http:", "https:"}) CHECK_FALSE(contains(html, part));
}

TEST_CASE_FIXTURE(Dashboard,
                  "the dashboard gets the leaderboard and the folds, of a user's own bagging too") {
  write("train.csv", chequered(100, 1, true));
  json(split("train train.csv --label y --models KNN", ' '));
  expect_success({"submit"}, rt({"submit", example("bagging"), "--", "train.csv", "y"}));
  const std::string trained = get("/api/rt/jobs/1/runs").dump();
  for (const char* part : {"leaderboard", "WeightedEnsemble", "KNeighborsDist", "OOB"})
    CHECK(contains(trained, part));
  const std::string bagged = get("/api/rt/jobs/2/runs").dump();
  CHECK(contains(bagged, "8 of 8"));
  CHECK(occurrences(bagged, "\"finished\"") == 8);
}

TEST_CASE_FIXTURE(Amounts, "the ensemble example trains, reports and predicts") {
  const Result result = rt({"submit", example("ensemble"), "--", "train.csv", "y", "model"});
  INFO(result);
  CHECK(result.out.starts_with("WeightedEnsemble"));
  CHECK(contains(result.out, "the first row is "));
  CHECK(occurrences(read_file(path("model/report.html")), "<circle") == 400);
}

}  // namespace
}  // namespace rt::test
