/// The job behind `rt tune`.

#include <fmt/core.h>

#include "base/text.hpp"
#include "built_in.hpp"
#include "live_lines.hpp"
#include "packed.hpp"
#include "trial_folders.hpp"
#include "tune_program.hpp"

namespace rt::jobs {
namespace {

void draw(LiveLines& live, const tuning::Options& options, const tuning::Progress& progress,
          double& first_seconds) {
  if (first_seconds < 0) first_seconds = progress.seconds;
  const double by_count = progress.planned > 0 ? static_cast<double>(progress.done) / progress.planned : 0;
  const double by_time = (progress.seconds - first_seconds) / options.time_limit.value_or(HUGE_VAL);
  const tuning::Trial* best = progress.best;
  live.show_progress(std::max(by_count, by_time),
                     fmt::format("{}{} trials, {} running, {} failed, {:.0f} s", progress.done,
                                 progress.planned > 0 ? fmt::format(" of {}", progress.planned) : "",
                                 progress.running, progress.failed, progress.seconds),
                     {},
                     best == nullptr ? ""
                                     : fmt::format("best {} {:.5g}, by trial {}: {}", options.metric,
                                                   *best->score, best->id, to_string(best->config)));
}

tuning::Result run_study(const TuneRequest& request, const Settings& settings) {
  LiveLines live(settings);
  tuning::Options options = request.options();
  options.out = settings.text("out").value();
  options.identity = join(request.program.command, " ");
  options.should_stop = is_asked_to_stop;
  options.on_notice = [&](const std::string& notice) { live.note(notice); };
  double first_seconds = -1;
  if (live.has_terminal())
    options.on_progress = [&](const tuning::Progress& progress) {
      draw(live, options, progress, first_seconds);
    };
  const TrialFolders folders;
  return tuning::run<run_program>(request.space, options, request.program, folders.prefix());
}

int tune(const Settings& settings) {
  const tuning::Result result = run_study(unpack<TuneRequest>(settings.text("request").value()), settings);
  std::fputs((settings.has("json") ? result.json() : result.summary()).c_str(), stdout);
  std::fflush(stdout);
  const std::string out = settings.text("out").value();
  fmt::print(
      stderr, "the trials are in {}/trials.csv and trials.json; {}\n", out,
      is_asked_to_stop() ? "the same command resumes the study" : "a higher --trials extends the study");
  return is_asked_to_stop() ? stopped_status : result.best.score ? 0 : 1;
}

}  // namespace
}  // namespace rt::jobs

int main(int argc, char** argv) {
  rt::jobs::stop_gently();
  return rt::jobs::run_built_in(argc, argv, rt::jobs::tune);
}
