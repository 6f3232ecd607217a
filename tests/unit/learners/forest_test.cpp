#include "models.hpp"

#include <fstream>

namespace rt::learn::test {
namespace {

std::string adult_head(int rows) {
  std::ifstream file(RT_DEPS_DIR "/adult/adult.data");
  std::string csv;
  for (std::string line; rows > 0 && std::getline(file, line); --rows) csv += line + "\n";
  return csv;
}

TEST_CASE("forests score as scikit-learn's do") {
  struct Case {
    const char* model;
    const char* label;
    /// What forest_scores.py prints.
    double held_out;
    double out_of_bag;
  };
  const std::vector<Case> cases{
      {"RandomForestGini", "c15", 0.9001, 0.8902}, {"RandomForestEntr", "c8", 0.8965, 0.8914},
      {"ExtraTreesGini", "c8", 0.8945, 0.8886},    {"ExtraTreesEntr", "c15", 0.8946, 0.8850},
      {"RandomForestMSE", "c1", 0.4003, 0.3948},   {"ExtraTreesMSE", "c1", 0.4031, 0.3818},
  };
  for (const Case& expected : cases) {
    INFO(std::string(expected.model), " of ", std::string(expected.label));
    Split split(
        adult_head(6000),
        {.label = expected.label,
         .problem = expected.label == std::string("c1") ? std::optional(Problem::regression) : std::nullopt});
    const Metric metric = split.data.schema.problem == Problem::regression ? Metric::r2 : Metric::roc_auc;
    const BuiltIn model{expected.model, {{"n_estimators", "100"}}};
    const WholeFit fit = model.fit_whole(split.request());
    const DatasetView data = split.data.view();
    const double out_of_bag =
        score(metric, data.labels().first(split.train.size()), {data.outputs(), fit.predictions});
    CHECK(std::abs(split.score_of(split.predict(model, fit.model), metric) - expected.held_out) < 0.01);
    CHECK(std::abs(out_of_bag - expected.out_of_bag) < 0.01);
  }
}

TEST_CASE("a forest is the same for any number of threads, whole or as a fold") {
  for (Problem problem : problems) {
    Split split(awkward_csv(problem, 400));
    for (const char* key : {"RF", "XT"}) {
      const BuiltIn model = quick(find_models(key, problem).back());
      FitRequest request = split.request();
      const WholeFit alone = model.fit_whole(request);
      request.threads = 4;
      const WholeFit shared = model.fit_whole(request);
      CHECK(shared.model == alone.model);
      CHECK(shared.predictions == alone.predictions);
      CHECK(model.fit(request) == alone.model);
    }
  }
}

TEST_CASE("a forest knows its own rows by heart, but predicts them without their labels") {
  std::mt19937 random(3);
  std::string csv = "a,b,y\n";
  for (int row = 0; row < 3000; ++row) {
    csv += std::to_string(random() % 100'000) + "," + std::to_string(random() % 100'000);
    csv += random() % 2 == 0 ? ",heads\n" : ",tails\n";
  }
  Split split(csv);
  const DatasetView data = split.data.view();
  const auto accuracy = [&](std::vector<double> values) {
    return score(Metric::accuracy, data.labels().first(split.train.size()), {2, std::move(values)});
  };
  for (const BuiltIn& model : {quick({"RandomForestGini"}), quick({"ExtraTreesEntr"})}) {
    const WholeFit fit = model.fit_whole(split.request());
    CHECK(accuracy(model.predict({fit.model, data, split.train})) > 0.98);
    CHECK(accuracy(fit.predictions) < 0.55);
  }
}

TEST_CASE("a tree with a limit on its leaves spends them on the largest gains") {
  // Steps of 1000, 100 and 1. With three leaves, only the last may stay unexplained.
  std::string csv = "x,y\n";
  for (int row = 0; row < 400; ++row) {
    csv += std::to_string(row % 4) + "," + std::to_string(std::array{0.5, 100.5, 1000.5, 1001.5}[row % 4]) +
           "\n";
  }
  Split split(csv);
  const auto error = [&](const Parameters& parameters) {
    const BuiltIn model = quick({"RandomForestMSE", parameters});
    return split.score_of(split.predict(model, model.fit(split.request())), Metric::mae);
  };
  CHECK(error({}) < 1e-3);
  CHECK(error({{"max_leaf_nodes", "3"}}) == doctest::Approx(0.25).epsilon(0.01));
  CHECK(error({{"max_depth", "1"}}) > 20);
  CHECK(error({{"min_samples_leaf", "70"}}) > 20);
}

}  // namespace
}  // namespace rt::learn::test
