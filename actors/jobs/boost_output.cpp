#include "boost_output.hpp"

#include <rt/bagging/train.hpp>

#include "table_settings.hpp"
#include "text.hpp"

namespace rt::jobs {
namespace {

/// Of the model as it is stored.
double score_of(const boosting::Curve& curve, const BoostResult& result) {
  return curve.name == "test" ? result.test_score.value() : curve.scores.at(result.model.rounds - 1);
}

}  // namespace

RoundPrinter::RoundPrinter(const boosting::TrainOptions& options) : rounds_(options.rounds) {
  for (const boosting::Evaluation& evaluation : options.evaluations) sets_.push_back(evaluation.name);
}

void RoundPrinter::print(const std::vector<boosting::Report>& reports) {
  for (const boosting::Report& report : reports) {
    if (!report.notice.empty()) tell({report.notice});
    unprinted_ = report;
  }
  const auto now = std::chrono::steady_clock::now();
  if (unprinted_.round == 0 || now < next_line_) return;
  std::string line = "round " + std::to_string(unprinted_.round) + " of " + std::to_string(rounds_);
  for (size_t set = 0; set < sets_.size(); ++set)
    line += (set == 0 ? ": " : ", ") + sets_[set] + " " + bagging::score_text(unprinted_.scores.at(set));
  std::fprintf(stderr, "%s\n", line.c_str());
  unprinted_ = {};
  next_line_ = now + std::chrono::seconds(1);
}

std::string boost_as_text(const BoostResult& result) {
  const boosting::Model& model = result.model;
  Cells cells{{"MODEL", "ROUNDS", "WORKERS", "METRIC"},
              {model.trees.bags.at(0).name, std::to_string(model.rounds), std::to_string(model.workers),
               std::string(to_string(model.metric))}};
  for (const boosting::Curve& curve : model.history) {
    std::string& heading = cells[0].emplace_back("SCORE_");
    for (const char letter : curve.name) heading += static_cast<char>(std::toupper(letter));
    cells[1].push_back(bagging::score_text(score_of(curve, result)));
  }
  return joined(aligned(cells));
}

std::string boost_as_json(const BoostResult& result) {
  const boosting::Model& model = result.model;
  std::string scores;
  std::string history;
  for (const boosting::Curve& curve : model.history) {
    const std::string key = (scores.empty() ? "" : ", ") + json_text(curve.name) + ": ";
    scores += key + exact(score_of(curve, result));
    history += key + "[";
    for (const double& score : curve.scores)
      history += (&score == curve.scores.data() ? "" : ", ") + exact(score);
    history += "]";
  }
  return R"({"score": )" + exact(result.test_score) + R"(, "metric": )" + json_text(to_string(model.metric)) +
         R"(, "problem": )" + json_text(to_string(result.matrix.schema.problem)) + R"(, "booster": )" +
         json_text(model.trees.bags.at(0).name) + R"(, "rows": )" + std::to_string(result.matrix.rows) +
         R"(, "parts": )" + std::to_string(result.matrix.parts.size()) + R"(, "workers": )" +
         std::to_string(model.workers) + R"(, "rounds": )" + std::to_string(model.rounds) +
         R"(, "seconds": )" + number_or(result.seconds, "%.3f") + R"(, "scores": {)" + scores +
         R"(}, "history": {)" + history + "}}\n";
}

}  // namespace rt::jobs
