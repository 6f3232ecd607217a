#include "helpers.hpp"
#include "learners/common/rounds.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace rt::learn::test {
namespace {

constexpr const char* adult_folder = RT_SOURCE_DIR "/../shared/data/adult/";

// The library stays loaded once it is found, so this runs in a fresh copy of the test program.
TEST_CASE("without its library LightGBM names the places it looked in" * doctest::skip()) {
  const Dataset data = train_on(synthetic_csv(Problem::binary, 40));
  setenv("RT_LIGHTGBM_LIBRARY", "/no/such/library.so", 1);
  CHECK_REFUSED(fit_all(LightGbm{}, data, {}), "/no/such/library.so");
  unsetenv("RT_LIGHTGBM_LIBRARY");
  CHECK_REFUSED(fit_all(LightGbm{}, data, {}), "/../lib/rt; run scripts/setup");
}

TEST_CASE("a missing library is a clear error") {
  const std::string program = "/proc/" + std::to_string(getpid()) + "/exe";
  CHECK(std::system((program + " --no-skip --minimal --test-case='without its library*'").c_str()) == 0);
}

TEST_CASE("LightGBM learns each kind of problem") {
  for (Problem problem : {Problem::binary, Problem::multiclass, Problem::regression}) {
    const Dataset data = train_on(synthetic_csv(problem, 600));
    REQUIRE(data.schema.problem == problem);
    const Predictions held_out =
        out_of_fold(data.view(), fit_all(LightGbm{.max_rounds = 80}, data, {.folds = 3}));
    CHECK(score(problem == Problem::regression ? Metric::r2 : Metric::accuracy, data.view().labels(),
                held_out) > 0.9);
  }
}

TEST_CASE("LightGBM gives the same bits with any number of threads") {
  for (Problem problem : {Problem::binary, Problem::multiclass, Problem::regression}) {
    const Dataset data = train_on(synthetic_csv(problem, 6000));
    const Fold fold = make_folds(data.view(), {.folds = 4})[0];
    const LightGbm learner{.max_rounds = 3, .leaves = 8};
    const FoldResult alone = fit_fold(learner, data.view(), fold, {.threads = 1});
    for (int threads : {2, 3}) {
      const FoldResult shared = fit_fold(learner, data.view(), fold, {.threads = threads});
      CHECK(shared.model == alone.model);
      CHECK(shared.predictions == alone.predictions);
    }
  }
}

TEST_CASE("early stopping waits longer for small data and after a late best round") {
  const Dataset data = train_on(synthetic_csv(Problem::regression, 20));
  const auto rounds_waited = [&](std::size_t rows, int best_round) {
    const FitRequest request{.data = data.view(), .metric = Metric::rmse};
    learners::Rounds rounds(request, 10'000, learners::Patience::of_booster(rows));
    int round = 1;
    while (rounds.go_on(std::abs(round - best_round), 0)) ++round;
    CHECK(rounds.best() == best_round);
    return round - best_round;
  };
  CHECK(rounds_waited(1'000, 10) == 300);
  CHECK(rounds_waited(30'000, 10) == 100);
  CHECK(rounds_waited(30'000, 1'000) == 320);
}

TEST_CASE("LightGBM goes on after a round whose random thresholds were all unusable") {
  std::string csv = "x,y\n";
  for (int row = 0; row < 200; ++row) csv += std::to_string(row) + "," + std::to_string(row + 0.5) + "\n";
  const Dataset data = train_on(csv);
  const LightGbm learner{.max_rounds = 200, .parameters = {{"extra_trees", "true"}}};
  CHECK(score(Metric::r2, data.view().labels(),
              out_of_fold(data.view(), fit_all(learner, data, {.folds = 2}))) > 0.97);
}

TEST_CASE("tiny tables and classes rarer than the folds end in a model") {
  for (const std::string& csv :
       {synthetic_csv(Problem::binary, 20), synthetic_csv(Problem::multiclass, 20) + "1,red,0,odd\n",
        std::string("x,y\n1,a\n1,a\n1,a\n1,a\n1,a\n1,a\n1,a\n2,b\n")}) {
    const Dataset data = train_on(csv);
    CHECK(out_of_fold(data.view(), fit_all(LightGbm{.max_rounds = 30}, data, {})).rows() ==
          data.view().rows());
  }
}

TEST_CASE("LightGBM prints nothing on standard output, and says when it cannot use a GPU") {
  const Dataset data = train_on(synthetic_csv(Problem::binary, 100));
  const Fold fold = make_folds(data.view())[0];
  std::fflush(stdout);
  std::FILE* const capture = std::tmpfile();
  const int saved = dup(STDOUT_FILENO);
  dup2(fileno(capture), STDOUT_FILENO);
  const FoldResult plain = fit_fold(LightGbm{.max_rounds = 5}, data.view(), fold);
  const FoldResult granted = fit_fold(LightGbm{.max_rounds = 5}, data.view(), fold, {.gpus = 1});
  std::fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  close(saved);
  CHECK(lseek(fileno(capture), 0, SEEK_END) == 0);
  std::fclose(capture);
  CHECK(plain.notices.empty());
  CHECK(lines(granted.notices) == doctest::Contains("cannot use the GPU"));
  CHECK(granted.model == plain.model);
}

TEST_CASE("parameters reach LightGBM, and bad ones are errors") {
  const Dataset data = train_on(synthetic_csv(Problem::regression, 200));
  const Fold fold = make_folds(data.view())[0];
  const auto fit = [&](const LightGbm& learner) { return fit_fold(learner, data.view(), fold).model; };
  CHECK(fit({.max_rounds = 2, .parameters = {{"num_leaves", "2"}}}) == fit({.max_rounds = 2, .leaves = 2}));
  CHECK_REFUSED(fit({.parameters = {{"num_leaves", "many"}}}), "num_leaves");
  CHECK_REFUSED(fit({.parameters = {{"num_leaves", "2 3"}}}), "has a space");
  CHECK_REFUSED(fit({.max_rounds = 0}), "max_rounds");
}

TEST_CASE("eight folds on Adult are as accurate as promised" *
          doctest::skip(access(adult_folder, R_OK) != 0)) {
  const auto read = [](const char* file) { return table::read_csv(std::string(adult_folder) + file); };
  const table::Table train_table = read("train.csv");
  const table::Table test_table = read("test.csv");
  const Dataset train = make_dataset(train_table.view(), {.label = "class"});
  const Dataset test = apply_schema(train.schema, test_table.view(), Labels::required);
  const std::vector<FoldResult> results = fit_all(LightGbm{}, train, {}, test.view());
  CHECK(score(Metric::accuracy, train.view().labels(), out_of_fold(train.view(), results)) >= 0.872);
  CHECK(score(Metric::accuracy, test.view().labels(), bagged_test_predictions(results)) >= 0.873);

  const table::Table original = read("adult.test");
  const Dataset dotted = apply_schema(train.schema, original.view(), Labels::required);
  CHECK(std::count(dotted.view().labels().begin(), dotted.view().labels().end(), 1) == 3846);
}

}  // namespace
}  // namespace rt::learn::test
