#include "train_output.hpp"

#include <cmath>

namespace rt::jobs {
namespace {

template <class Item, class Fields>
std::string objects(const std::vector<Item>& items, const Fields& fields_of) {
  std::string json;
  for (const Item& item : items) json += (json.empty() ? "{" : ", {") + fields_of(item) + "}";
  return "[" + json + "]";
}

}  // namespace

std::string summary_as_text(const bagging::Training& training) {
  Cells cells{{"MODEL", "METRIC", "SCORE_VAL", "SCORE_TEST", "FIT_SECONDS", "WEIGHT"}};
  for (const bagging::Standing& row : training.leaderboard) {
    cells.push_back({row.model, std::string(to_string(training.metric)), bagging::score_text(row.score_val),
                     bagging::score_text(row.score_test), number_or(row.fit_seconds, "%.1f"),
                     row.weight > 0 ? number_or(row.weight, "%.2f") : "-"});
  }
  std::string text = joined(aligned(cells));
  if (training.importances.empty()) return text;
  cells = {{"COLUMN", "IMPORTANCE", "DEVIATION"}};
  for (const bagging::Importance& row : training.importances)
    cells.push_back(
        {harmless(row.column), bagging::score_text(row.mean), bagging::score_text(row.deviation)});
  return text + "\n" + joined(aligned(cells));
}

std::string summary_as_json(const bagging::Training& training, size_t rows) {
  const auto scored = [](const bagging::Standing& row) {
    return R"("model": )" + json_text(row.model) + R"(, "score_val": )" + exact(row.score_val) +
           R"(, "score_test": )" + exact(row.score_test) + R"(, "fit_seconds": )" +
           number_or(row.fit_seconds, "%.3f") + R"(, "weight": )" + exact(row.weight);
  };
  const auto left_out = [](const bagging::Standing& row) {
    return R"("model": )" + json_text(row.model) + R"(, "reason": )" + json_text(row.trouble);
  };
  const auto importance = [](const bagging::Importance& row) {
    return R"("column": )" + json_text(row.column) + R"(, "importance": )" + exact(row.mean) +
           R"(, "deviation": )" + exact(row.deviation);
  };
  const learn::Problem problem = training.model.schema.problem;
  return R"({"rows": )" + std::to_string(rows) + R"(, "metric": )" + json_text(to_string(training.metric)) +
         R"(, "leaderboard": )" + objects(training.leaderboard, scored) + R"(, "left_out": )" +
         objects(training.left_out, left_out) + R"(, "best": )" + json_text(training.best) +
         R"(, "problem": )" + json_text(to_string(problem)) + R"(, "threshold": )" +
         exact(problem == learn::Problem::binary ? training.model.threshold : NAN) + R"(, "importances": )" +
         objects(training.importances, importance) + R"(, "seconds": )" +
         number_or(training.seconds, "%.3f") + "}\n";
}

}  // namespace rt::jobs
