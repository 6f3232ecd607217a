#include "train_output.hpp"

#include <cmath>

namespace rt::jobs {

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
  Json::Array leaderboard;
  for (const bagging::Standing& row : training.leaderboard) {
    leaderboard.push_back(Json::object()
                              .set("model", row.model)
                              .set("score_val", row.score_val.value_or(NAN))
                              .set("score_test", row.score_test.value_or(NAN))
                              .set("fit_seconds", rounded(row.fit_seconds))
                              .set("weight", row.weight));
  }
  Json::Array left_out;
  for (const bagging::Standing& row : training.left_out)
    left_out.push_back(Json::object().set("model", row.model).set("reason", row.trouble));
  Json::Array importances;
  for (const bagging::Importance& row : training.importances) {
    importances.push_back(
        Json::object().set("column", row.column).set("importance", row.mean).set("deviation", row.deviation));
  }
  const learn::Problem problem = training.model.schema.problem;
  return one_line(Json::object()
                      .set("rows", rows)
                      .set("metric", to_string(training.metric))
                      .set("leaderboard", std::move(leaderboard))
                      .set("left_out", std::move(left_out))
                      .set("best", training.best)
                      .set("problem", to_string(problem))
                      .set("threshold", problem == learn::Problem::binary ? training.model.threshold : NAN)
                      .set("importances", std::move(importances))
                      .set("seconds", rounded(training.seconds))) +
         "\n";
}

}  // namespace rt::jobs
