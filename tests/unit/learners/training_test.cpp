// What every built-in model promises.
#include "models.hpp"

#include <algorithm>
#include <cmath>

namespace rt::learn::test {
namespace {

TEST_CASE("every model learns each kind of problem, and predicts what its library did") {
  for (Problem problem : problems) {
    Split split(awkward_csv(problem, 1200));
    for (const BuiltIn& model : default_models(problem)) {
      INFO(model.model, " for ", to_string(problem));
      const Predictions predictions = split.predict(model, quick(model).fit(split.request()));
      CHECK(split.merit(predictions) > 0.85);
      CHECK(split.progress.best_score.has_value() == !model.fits_whole());
      if (model.fits_whole()) continue;
      CHECK(split.score_of(predictions, split.metric) ==
            doctest::Approx(*split.progress.best_score).epsilon(1e-5));
    }
  }
}

TEST_CASE("boosted trees too large to sieve predict what their library did") {
  Split split(awkward_csv(Problem::regression, 3000));
  const Parameters lightgbm{{"num_boost_round", "3"},    {"num_leaves", "400"},    {"min_data_in_leaf", "1"},
                            {"min_data_per_group", "1"}, {"min_data_in_bin", "1"}, {"cat_smooth", "0"}};
  const Parameters xgboost{
      {"n_estimators", "3"}, {"max_depth", "14"}, {"max_cat_to_onehot", "1"}, {"reg_lambda", "0"}};
  for (const BuiltIn& model : {BuiltIn{"LightGBM", lightgbm}, BuiltIn{"XGBoost", xgboost}}) {
    const std::vector<std::byte> bytes = model.fit(split.request());
    CHECK(bytes.size() > 3 * 256 * 8);
    CHECK(split.score_of(split.predict(model, bytes), Metric::rmse) ==
          doctest::Approx(*split.progress.best_score));
  }
}

TEST_CASE("objectives for counts predict what their library did") {
  Split split(synthetic_csv(Problem::regression, 400));
  for (const BuiltIn& model : {BuiltIn{"LightGBM", {{"objective", "poisson"}}},
                               BuiltIn{"XGBoost", {{"objective", "reg:tweedie"}}}}) {
    const Predictions predictions = split.predict(model, quick(model).fit(split.request()));
    CHECK(split.merit(predictions) > 0.9);
    CHECK(split.score_of(predictions, Metric::rmse) == doctest::Approx(*split.progress.best_score));
  }
}

TEST_CASE("a seed gives the same model again, and a row the same prediction alone as among others") {
  Split split(awkward_csv(Problem::multiclass, 1600));
  for (const BuiltIn& model : families(Problem::multiclass)) {
    INFO(model.model);
    FitRequest request = split.request();
    request.rounds = 4;
    const std::vector<std::byte> bytes = model.fit(request);
    CHECK(model.fit(request) == bytes);
    const Predictions together = split.predict(model, bytes);
    CHECK(split.predict(model, bytes, 3) == together);
    for (std::size_t i : {0, 7, 399}) {
      CHECK(std::ranges::equal(model.predict({bytes, split.data.view(), {&split.validation[i], 1}}),
                               together.row(i)));
    }
    request.seed = 1;
    if (model.model != "XGBoost" && !model.model.starts_with("KN")) CHECK(model.fit(request) != bytes);
  }
}

TEST_CASE("a fit trains a fixed number of rounds without validation rows, and stops when told") {
  Split split(synthetic_csv(Problem::regression, 200));
  for (const BuiltIn& model : families(Problem::regression)) {
    if (model.model.starts_with("KN")) continue;
    INFO(model.model);
    FitRequest fixed = split.request();
    fixed.validation_rows = {};
    fixed.rounds = 45;
    CHECK(split.merit(split.predict(model, model.fit(fixed))) > 0.8);
    CHECK(split.progress.round == 45);
    CHECK(split.progress.best_round == 45);

    FitRequest stopped = split.request();
    split.progress = {};
    stopped.should_stop = [&] { return split.progress.round == 3; };
    CHECK(split.predict(model, model.fit(stopped)).rows() == split.validation.size());
    CHECK(split.progress.round == 3);
  }
}

TEST_CASE("a fit keeps its best round, not its last") {
  Split split(synthetic_csv(Problem::regression, 120));
  const std::vector<BuiltIn> overfitting{
      {"LightGBM", {{"learning_rate", "0.5"}}},
      {"XGBoost", {{"learning_rate", "0.5"}}},
      {"CatBoost", {{"learning_rate", "0.9"}}},
      {"NeuralNetTorch", {{"learning_rate", "0.02"}, {"hidden_size", "32"}}}};
  for (const BuiltIn& model : overfitting) {
    INFO(model.model);
    const Predictions predictions = split.predict(model, model.fit(split.request()));
    CHECK(split.progress.best_round + 20 < split.progress.round);
    CHECK(split.score_of(predictions, Metric::rmse) == doctest::Approx(*split.progress.best_score));
  }
}

TEST_CASE("where a rare class leaves accuracy unchanged, a fit keeps the round with the best probabilities") {
  // A fifth of the rows with an x of 0 are rare, and none of the others.
  std::string csv = "x,y\n";
  for (int row = 0; row < 800; ++row)
    csv += std::to_string(row % 4) + (row % 20 == 0 ? ",rare\n" : ",common\n");
  Split split(csv);
  split.metric = Metric::accuracy;
  for (const BuiltIn& model : families(Problem::binary)) {
    INFO(model.model);
    const Predictions predictions = split.predict(model, model.fit(split.request()));
    CHECK(predictions.row(0)[1] > 0.12);
    CHECK(predictions.row(1)[1] < 0.02);
  }
}

TEST_CASE("heavy rows outvote light ones that are more numerous") {
  std::string csv = "x,w,y\n";
  for (int row = 0; row < 600; ++row) {
    const bool is_heavy = row % 3 == 0;
    csv += std::to_string(row % 2) + (is_heavy ? ",5000," : ",100,") +
           ((row % 2 == 0) == is_heavy ? "a\n" : "b\n");
  }
  Split split(csv, {.label = "y", .weight = "w"});
  for (const BuiltIn& model : families(Problem::binary)) {
    INFO(model.model);
    const Predictions predictions = split.predict(model, model.fit(split.request()));
    // The first two validation rows have an x of 0 and 1.
    CHECK(predictions.row(0)[0] > 0.8);
    CHECK(predictions.row(1)[1] > 0.8);
  }
}

TEST_CASE("tiny and degenerate training rows end in a model that takes any row") {
  const std::vector<std::string> tables{
      // The validation rows have a class, a category and a missing number that training lacks.
      "x,c,y\n1,p,a\n2,q,b\n3,p,a\n4,q,b\n5,p,a\n6,q,b\n,r,c\n8,p,a\n",
      // One class, constant features, and one row.
      "x,c,y\n1,p,a\n2,q,a\n3,p,a\n4,q,b\n", "x,c,y\n1,p,a\n1,p,b\n1,p,a\n2,q,b\n", "x,c,y\n1,p,a\n2,p,b\n",
      // The largest floats.
      "x,c,y\n-3e38,p,0.5\n3e38,q,1.5\n1e-40,p,2.5\n0,q,3.5\n"};
  for (const std::string& csv : tables) {
    Split split(csv);
    const Dataset strange = encode(split.data.schema, "x,c\n,p\n1e300,unseen\n-1e300,\n", Labels::ignored);
    for (const BuiltIn& model : families(split.data.schema.problem)) {
      INFO(model.model, " on ", csv);
      std::vector<std::byte> bytes;
      CHECK_NOTHROW(bytes = model.fit(split.request()));
      if (bytes.empty()) continue;
      const Predictions predictions = predict_fold(model, bytes, strange.view());
      for (std::size_t row = 0; row < predictions.rows() && predictions.outputs > 1; ++row) {
        CHECK(std::accumulate(predictions.row(row).begin(), predictions.row(row).end(), 0.0) ==
              doctest::Approx(1));
      }
    }
  }
}

TEST_CASE("a model that is granted a GPU that it cannot use says so, and trains") {
  Split split(synthetic_csv(Problem::binary, 80));
  for (const BuiltIn& model : families(Problem::binary)) {
    std::vector<std::string> notices;
    FitRequest request = split.request();
    request.gpus = 1;
    request.rounds = 2;
    request.notify = [&](std::string notice) { notices.push_back(std::move(notice)); };
    CHECK(split.predict(model, model.fit(request)).rows() == 20);
    CHECK(lines(notices) == doctest::Contains("cannot use the GPU"));
  }
}

TEST_CASE("a network whose weights overflow is an error, not a model") {
  Split split(synthetic_csv(Problem::regression, 200));
  FitRequest request = split.request();
  request.rounds = 40;
  const BuiltIn wild{"NeuralNetFastAI", {{"lr", "10"}, {"wd", "10"}, {"bs", "4"}, {"layers", "8"}}};
  CHECK_REFUSED(wild.fit(request), "lower the learning rate");
}

}  // namespace
}  // namespace rt::learn::test
