// The baseline for bagging: the same eight folds, one after another on one thread, with no runtime.
#include <rt/learn/learn.hpp>

#include <chrono>
#include <cstdio>
#include <optional>

namespace {

using namespace rt::learn;

void run(const char* file, const char* label, const char* test_file) {
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };

  const rt::table::Table table = rt::table::read_csv(file);
  const Dataset train = make_dataset(table.view(), {.label = label});
  std::optional<Dataset> test;
  if (test_file != nullptr) {
    const rt::table::Table test_table = rt::table::read_csv(test_file);
    test = apply_schema(train.schema, test_table.view(), Labels::required);
  }
  const std::optional<DatasetView> test_view = test ? std::optional(test->view()) : std::nullopt;
  std::printf("rows %zu\nread_seconds %.3f\n", train.view().rows(), seconds());

  std::vector<FoldResult> results;
  for (const Fold& fold : make_folds(train.view())) {
    results.push_back(fit_fold(LightGbm{}, train.view(), fold, {.threads = 1}, test_view));
    std::printf("%s_seconds %.3f\n", fold.name.c_str(), results.back().seconds);
  }

  const Metric metric = default_metric(train.schema.problem);
  std::printf("metric %s\n", std::string(to_string(metric)).c_str());
  std::printf("score_val %.6f\n", score(metric, train.view().labels(), out_of_fold(train.view(), results)));
  if (test)
    std::printf("score_test %.6f\n", score(metric, test_view->labels(), bagged_test_predictions(results)));
  std::printf("seconds %.3f\n", seconds());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) {
    std::fprintf(stderr, "usage: plain_folds FILE LABEL [TEST]\n");
    return 2;
  }
  try {
    run(argv[1], argv[2], argc == 4 ? argv[3] : nullptr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
  return 0;
}
