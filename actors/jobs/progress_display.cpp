#include "progress_display.hpp"

#include <cmath>

#include "train_output.hpp"

namespace rt::jobs {

void ProgressDisplay::draw(const std::vector<std::string>& lines, const std::string& lasting) {
  // Each line is written over and then cleared to its end, which does not flicker.
  std::string text = drawn_.empty() ? "" : "\r\033[" + std::to_string(drawn_.size()) + "A";
  if (!lasting.empty()) text += (drawn_.empty() ? "" : "\033[J") + lasting + "\n";
  // A line that wrapped would put the count of lines out.
  for (const std::string& line : lines) text += line.substr(0, columns_ - 1) + "\033[K\n";
  if (!drawn_.empty()) text += "\033[J";
  drawn_ = lines;
  std::fputs(text.c_str(), stderr);
}

void ProgressDisplay::say(const std::string& line) { draw(drawn_, harmless(line)); }

void ProgressDisplay::show(const bagging::Progress& progress) {
  using Event = bagging::Progress::Event;
  last_ = progress;
  if (progress.event == Event::lost)
    say(progress.cause.substr(0, progress.cause.find('\n')) + "; training it again");
  if (columns_ > 0 || progress.event != Event::finished) return;
  const std::string score = std::isnan(progress.score) ? "" : " " + bagging::score_text(progress.score);
  std::fprintf(stderr, "%s fold %s (%d of %d):%s in %.2f s\n", progress.model.c_str(), progress.fold.c_str(),
               progress.finished, progress.total, score.c_str(), progress.seconds);
}

void ProgressDisplay::show(const std::vector<bagging::Standing>& standings) {
  if (columns_ == 0) return;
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
  constexpr size_t width = 32;
  std::string bar(width * last_.finished / std::max(last_.total, 1), '#');
  bar.resize(width, '.');
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  lines.push_back("[" + bar + "] " + std::to_string(last_.finished) + " of " + std::to_string(last_.total) +
                  " folds, " + number_or(elapsed.count(), "%.0f s"));
  draw(lines);
}

}  // namespace rt::jobs
