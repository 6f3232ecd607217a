#include "progress_display.hpp"

#include <cmath>

#include "common/words.hpp"
#include "train_output.hpp"

namespace rt::jobs {

void ProgressDisplay::show(const bagging::Progress& progress) {
  using Event = bagging::Progress::Event;
  last_ = progress;
  if (progress.event == Event::lost) live_.say(common::first_line(progress.cause) + "; training it again");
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
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  live_.show_progress(static_cast<double>(last_.finished) / std::max(last_.total, 1),
                      common::printed("%d of %d folds, %.0f s", last_.finished, last_.total, elapsed.count()),
                      aligned(cells));
}

}  // namespace rt::jobs
