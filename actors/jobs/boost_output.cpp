#include "boost_output.hpp"

#include <rt/bagging/train.hpp>

#include "text.hpp"

namespace rt::jobs {
namespace {

/// Of the model as it is stored.
double score_of(const boosting::Curve& curve, const BoostResult& result) {
  return curve.name == "test" ? result.test_score.value() : curve.scores.at(result.model.rounds - 1);
}

}  // namespace

RoundPrinter::RoundPrinter(const boosting::TrainOptions& options, const Settings& settings)
    : live_(settings), rounds_(options.rounds) {
  for (const boosting::Evaluation& evaluation : options.evaluations) sets_.push_back(evaluation.name);
}

void RoundPrinter::print(const std::vector<boosting::Report>& reports) {
  for (const boosting::Report& report : reports) {
    if (!report.notice.empty()) live_.note(report.notice);
    unprinted_ = report;
  }
  const auto now = std::chrono::steady_clock::now();
  if (unprinted_.round == 0 || (now < next_line_ && !live_.has_terminal())) return;
  std::string line = "round " + std::to_string(unprinted_.round) + " of " + std::to_string(rounds_);
  for (size_t set = 0; set < sets_.size(); ++set)
    line += (set == 0 ? ": " : ", ") + sets_[set] + " " + bagging::score_text(unprinted_.scores.at(set));
  live_.has_terminal() ? live_.show_progress(static_cast<double>(unprinted_.round) / rounds_, line)
                       : live_.say(line);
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
  Json scores = Json::object();
  Json history = Json::object();
  for (const boosting::Curve& curve : model.history) {
    scores.set(curve.name, score_of(curve, result));
    history.set(curve.name, Json::Array(curve.scores.begin(), curve.scores.end()));
  }
  return one_line(Json::object()
                      .set("score", result.test_score.value_or(NAN))
                      .set("metric", to_string(model.metric))
                      .set("problem", to_string(result.matrix.schema.problem))
                      .set("booster", model.trees.bags.at(0).name)
                      .set("rows", result.matrix.rows)
                      .set("parts", result.matrix.parts.size())
                      .set("workers", model.workers)
                      .set("rounds", model.rounds)
                      .set("seconds", rounded(result.seconds))
                      .set("scores", std::move(scores))
                      .set("history", std::move(history))) +
         "\n";
}

}  // namespace rt::jobs
