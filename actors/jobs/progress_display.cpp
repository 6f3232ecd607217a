#include "progress_display.hpp"

#include <cmath>

#include "train_output.hpp"

namespace rt::jobs {

void ProgressDisplay::show(const bagging::Progress& progress) {
  using Event = bagging::Progress::Event;
  last_ = progress;
  if (progress.event == Event::lost)
    say(progress.cause.substr(0, progress.cause.find('\n')) + "; training it again");
  if (live_.has_terminal() || progress.event != Event::finished) return;
  const std::string score = std::isnan(progress.score) ? "" : " " + bagging::score_text(progress.score);
  std::fprintf(stderr, "%s fold %s (%d of %d):%s in %.2f s\n", progress.model.c_str(), progress.fold.c_str(),
               progress.finished, progress.total, score.c_str(), progress.seconds);
}

void ProgressDisplay::show(const std::vector<bagging::Standing>& standings) {
  if (!live_.has_terminal()) return;
  Cells cells{{"MODEL", "SCORE_VAL", "SCORE_TEST", "FIT_SECONDS", "FOLDS"}};
  for (const bagging::Standing& row : standings) {
    if (cells.size() + 3 > lines_) break;
    const std::string folds = std::to_string(row.folds_finished) + "/" + std::to_string(row.folds);
    cells.push_back({row.model, bagging::score_text(row.score_val), bagging::score_text(row.score_test),
                     number_or(row.fit_seconds, "%.1f"),
                     !row.trouble.empty() ? "failed"
                     : row.folds > 0      ? folds
                                          : "-"});
  }
  std::vector<std::string> lines = aligned(cells);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  lines.push_back(progress_bar(static_cast<double>(last_.finished) / std::max(last_.total, 1)) + " " +
                  std::to_string(last_.finished) + " of " + std::to_string(last_.total) + " folds, " +
                  number_or(elapsed.count(), "%.0f s"));
  live_.draw(lines);
}

}  // namespace rt::jobs
