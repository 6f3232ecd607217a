#include "progress_display.hpp"

namespace rt::jobs {

void ProgressDisplay::erase_bar() const {
  if (is_terminal_) std::fputs("\r\033[K", stderr);
}

void ProgressDisplay::show(const bagging::Progress& progress) {
  using Event = bagging::Progress::Event;
  if (progress.event == Event::lost) {
    erase_bar();
    std::fprintf(stderr, "%s; training it again\n",
                 progress.cause.substr(0, progress.cause.find('\n')).c_str());
  }
  if (!is_terminal_) {
    if (progress.event != Event::finished) return;
    std::fprintf(stderr, "%s fold %s (%d of %d): %.4f in %.2f s\n", model_.c_str(), progress.fold.c_str(),
                 progress.finished, progress.total, progress.score, progress.seconds);
    return;
  }
  constexpr size_t width = 32;
  std::string bar(width * progress.finished / progress.total, '#');
  bar.resize(width, '.');
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  std::fprintf(stderr, "\r%s [%s] %d of %d folds, %.0f s\033[K", model_.c_str(), bar.c_str(),
               progress.finished, progress.total, elapsed.count());
}

}  // namespace rt::jobs
