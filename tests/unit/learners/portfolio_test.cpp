#include "models.hpp"

namespace rt::learn::test {
namespace {

std::string names_of(const std::vector<BuiltIn>& models) {
  std::string names;
  for (const BuiltIn& model : models) names += model.model + " ";
  return names;
}

TEST_CASE("models are found by name or family, in any case, for their problem") {
  CHECK(default_models(Problem::binary).size() == 13);
  CHECK(default_models(Problem::regression).size() == 11);
  CHECK(names_of(find_models("lightgbmxt", Problem::binary)) == "LightGBMXT ");
  CHECK(names_of(find_models("rf", Problem::multiclass)) == "RandomForestGini RandomForestEntr ");
  CHECK(names_of(find_models("XT", Problem::regression)) == "ExtraTreesMSE ");
  CHECK_REFUSED(find_models("Forest", Problem::binary),
                "there is no model \"Forest\"; choose from KNeighborsUnif");
  CHECK_REFUSED(find_models("RandomForestGini", Problem::regression), "is not for a regression problem");
  CHECK_REFUSED(BuiltIn{"ExtraTreesMSE"}.check(Problem::binary), "is not for a binary problem");
}

TEST_CASE("a bad parameter is refused before training, with what it should be") {
  const auto check = [](const char* model, const char* name, const char* value) {
    BuiltIn{model, {{name, value}}}.check(Problem::binary);
  };
  CHECK_REFUSED(check("XGBoost", "depth", "3"), "XGBoost has no parameter \"depth\"; it has n_estimators, ");
  CHECK_REFUSED(check("XGBoost", "max_depth", "3.5"), "must be a whole number from 1 to 30, not \"3.5\"");
  CHECK_REFUSED(check("LightGBM", "learning_rate", "0"), "must be a number above 0");
  CHECK_REFUSED(check("LightGBM", "learning_rate", "nan"), "must be a number above 0");
  CHECK_REFUSED(check("LightGBM", "extra_trees", "maybe"), "must be one of true, false");
  CHECK_REFUSED(check("LightGBM", "objective", "poisson"), "is not for a binary problem");
  CHECK_REFUSED(check("CatBoost", "depth", "6,\"train_dir\":\"x\""), "must be a whole number");
  CHECK_REFUSED(check("NeuralNetFastAI", "layers", "200,,100"), "whole numbers from 1 to 8192");
  CHECK_REFUSED(check("KNeighborsUnif", "n_neighbors", ""), "must be a whole number");
  CHECK_NOTHROW(check("NeuralNetFastAI", "layers", "[200, 100]"));
  CHECK_NOTHROW(check("LightGBM", "extra_trees", "True"));
  CHECK_NOTHROW(check("RandomForestGini", "n_estimators", "1e3"));
}

TEST_CASE("a parameter overrules the model's own default") {
  Split split(synthetic_csv(Problem::binary, 200));
  const auto fit = [&](const BuiltIn& model) { return quick(model).fit(split.request()); };
  CHECK(fit({"LightGBMXT"}) != fit({"LightGBM"}));
  CHECK(fit({"LightGBMXT", {{"extra_trees", "false"}}}) == fit({"LightGBM"}));
  CHECK(fit({"RandomForestGini"}) != fit({"RandomForestEntr"}));
  CHECK(fit({"RandomForestGini", {{"criterion", "entropy"}}}) == fit({"RandomForestEntr"}));
}

TEST_CASE("a model whose library is absent says how to add it") {
  const std::vector<std::pair<const char*, const char*>> needs{{"XGBoost", "RT_XGBOOST_LIBRARY"},
                                                               {"NeuralNetTorch", "RT_TORCH_PLUGIN"},
                                                               {"CatBoost", "RT_CATBOOST_PYTHON"}};
  for (const auto& [model, variable] : needs) {
    CHECK(BuiltIn{model}.missing() == std::nullopt);
    const std::string before = std::getenv(variable);
    setenv(variable, "/no/such/file", 1);
    const std::string line = BuiltIn{model}.missing().value_or("");
    setenv(variable, before.c_str(), 1);
    CHECK(line.find("/no/such/file") != std::string::npos);
    CHECK(line.find(variable) != std::string::npos);
    CHECK(line.find('\n') == std::string::npos);
  }
}

TEST_CASE("estimates grow with the rows, and tell which models can use a GPU") {
  const Dataset data = train_on(synthetic_csv(Problem::binary, 50));
  for (const BuiltIn& model : default_models(Problem::binary)) {
    INFO(model.model);
    const Estimate small = model.estimate(data.view(), 1'000);
    const Estimate large = model.estimate(data.view(), 10'000'000);
    CHECK(large.cpu_seconds > 100 * small.cpu_seconds);
    CHECK(large.memory_bytes > small.memory_bytes + 100'000'000);
    CHECK(small.useful_threads == 1);
    CHECK(small.can_use_gpu == (!model.fits_whole() && model.model != "CatBoost"));
  }
}

}  // namespace
}  // namespace rt::learn::test
