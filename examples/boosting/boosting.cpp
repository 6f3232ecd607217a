// Trains XGBoost and LightGBM at once on one table in parts, and saves the better model.
//   rt submit examples/boosting/boosting.cpp -- 'data/*.part' valid.csv LABEL model
#include <rt/async.hpp>
#include <rt/boosting/boosting.hpp>

using namespace rt::boosting;

rt::Async<Model> better_booster(std::string parts, std::string held_out, std::string label) {
  // None of these calls waits, and no row comes to this process.
  const rt::Ref<Matrix> rows = load(parts, {.label = label});
  const rt::Ref<Matrix> valid = load_like(rows, held_out);
  TrainOptions options{.rounds = 1000, .evaluations = {{"valid", valid}}, .early_stopping = 20};
  const rt::Ref<Model> xgboost = train(rows, options);
  options.booster = rt::learn::BoosterKind::lightgbm;
  const rt::Ref<Model> lightgbm = train(rows, options);

  const auto [x, l] = co_await rt::when_all(evaluate(xgboost, valid), evaluate(lightgbm, valid));
  std::printf("XGBoost %.4f, LightGBM %.4f\n", x, l);
  const auto [first, second] = co_await rt::when_all(xgboost, lightgbm);
  co_return merit(first.metric, x) >= merit(second.metric, l) ? first : second;
}

int main(int argc, char** argv) {
  if (argc != 5) {
    std::fprintf(stderr, "usage: rt submit %s -- PARTS VALID LABEL FOLDER\n", argv[0]);
    return 2;
  }
  const Model model = rt::get(better_booster(argv[1], argv[2], argv[3]));
  save(model, argv[4]);
  std::printf("saved %d rounds of %s\n", model.rounds, model.trees.bags[0].name.c_str());
}
