#include "board.hpp"

#include <algorithm>

#include "deadline.hpp"

namespace rt::bagging {
namespace {

constexpr double refresh_seconds = 0.2;
/// These keep a table far below the size that the dashboard takes.
constexpr size_t max_rows = 300;
constexpr size_t max_cell_bytes = 200;

std::string cell(const std::string& text) {
  return text.substr(0, std::min(text.find('\n'), max_cell_bytes));
}

Run::Row row_of(const Progress& fold) {
  const bool finished = fold.event == Progress::Event::finished;
  const char* state = finished ? "finished" : fold.event == Progress::Event::lost ? "lost" : "training";
  return {cell(fold.model), fold.fold, state, finished ? fold.score : NAN, finished ? fold.seconds : NAN};
}

}  // namespace

Standing standing_of(const Entrant& entrant) {
  Standing standing{.model = entrant.name,
                    .score_val = entrant.score,
                    .score_test = entrant.test_score,
                    .fit_seconds = entrant.seconds(),
                    .folds_finished = static_cast<int>(entrant.results.size()),
                    .folds = entrant.folds,
                    .trouble = entrant.failure};
  double sum = 0;
  int count = 0;
  for (const double score : entrant.fold_scores) {
    if (std::isnan(score)) continue;
    sum += score;
    ++count;
  }
  if (!entrant.score && count > 0 && entrant.failure.empty()) standing.score_val = sum / count;
  return standing;
}

void rank(std::vector<Standing>& standings, learn::Metric metric) {
  std::ranges::stable_sort(standings, std::greater(), [&](const Standing& standing) {
    return learn::merit(metric, standing.score_val.value_or(NAN));
  });
}

Board::Board(const std::string& run, learn::Metric metric, Listeners listeners)
    : run_(cell(run)), metric_(metric), listeners_(std::move(listeners)) {}

void Board::tell(const Progress& progress) {
  std::erase_if(
      folds_, [&](const Progress& old) { return old.model == progress.model && old.fold == progress.fold; });
  folds_.push_front(progress);
  if (folds_.size() > max_rows) folds_.pop_back();
  if (progress.event == Progress::Event::finished && std::isfinite(progress.score))
    run_.log(to_string(metric_), ++finished_[progress.model], progress.score, cell(progress.model));
  if (listeners_.on_progress) listeners_.on_progress(progress);
}

void Board::note(const std::string& notice) {
  if (std::ranges::find(notices_, notice) != notices_.end()) return;
  notices_.push_back(notice);
  if (listeners_.on_notice) listeners_.on_notice(notice);
}

void Board::refresh() {
  if (seconds_now() - shown_at_ < refresh_seconds) return;
  std::vector<Standing> standings;
  standings.reserve(entrants_.size());
  for (const Entrant* entrant : entrants_) standings.push_back(standing_of(*entrant));
  rank(standings, metric_);
  show(standings);
}

void Board::show(const std::vector<Standing>& standings) {
  shown_at_ = seconds_now();
  std::vector<Run::Row> rows;
  for (const Standing& one : standings) {
    const std::string folds = std::to_string(one.folds_finished) + " of " + std::to_string(one.folds);
    rows.push_back({cell(one.model), one.score_val.value_or(NAN), one.score_test.value_or(NAN),
                    one.fit_seconds, one.weight > 0 ? one.weight : NAN, one.folds > 0 ? folds : "",
                    cell(one.trouble)});
  }
  run_.table("leaderboard", {"model", "score_val", "score_test", "fit_seconds", "weight", "folds", "trouble"},
             rows);
  rows.clear();
  for (const Progress& fold : folds_) rows.push_back(row_of(fold));
  run_.table("folds", {"model", "fold", "state", std::string(to_string(metric_)), "seconds"}, rows);
  if (listeners_.on_leaderboard) listeners_.on_leaderboard(standings);
}

void Board::show(const std::vector<Importance>& importances) const {
  std::vector<Run::Row> rows;
  for (const Importance& one : importances) {
    if (rows.size() < max_rows) rows.push_back({cell(one.column), one.mean, one.deviation});
  }
  run_.table("importance", {"column", "importance", "deviation"}, rows);
}

}  // namespace rt::bagging
