#include "board.hpp"

#include <algorithm>
#include <cstdio>

#include "common/words.hpp"
#include "searchers.hpp"

namespace rt::tuning {
namespace {

constexpr Duration progress_interval = 100ms;
constexpr Duration table_interval = 1s;
/// Past this many curves, only a trial that takes the lead gets one.
constexpr size_t max_curves = 200;
/// These keep a table far below the size that the dashboard takes.
constexpr size_t max_rows = 150;
constexpr size_t max_columns = 20;
constexpr size_t max_cell_bytes = 40;
constexpr size_t max_cause_bytes = 200;

Run::Cell cell_of(const Config& config, const Parameter& parameter) {
  if (!config.has(parameter.name)) return NAN;
  if (parameter.kind != Parameter::Kind::choice) return config.real(parameter.name);
  return config.text(parameter.name).substr(0, max_cell_bytes);
}

}  // namespace

Board::Board(const Space& space, const Options& options, const Engine& engine)
    : space_(space), options_(options), engine_(engine), run_(options.name) {
  std::vector<const Trial*> earlier;
  for (const Trial& trial : engine.trials()) {
    if (is_scored(trial)) earlier.push_back(&trial);
  }
  std::ranges::sort(earlier, {}, &Trial::scored_at);
  for (const Trial* trial : earlier) on_report(*trial);
}

void Board::on_report(const Trial& trial) {
  const bool leads = !shown_best_ || merit(options_.mode, *trial.score) > merit(options_.mode, *shown_best_);
  if (leads)
    run_.log("best " + options_.metric + " against seconds", trial.scored_at, *(shown_best_ = trial.score));
  if (!drawn_.contains(trial.id) && !leads && drawn_.size() >= max_curves) return;
  const size_t first = drawn_.insert(trial.id).second ? 0 : trial.curve.size() - 1;
  for (size_t i = first; i < trial.curve.size(); ++i)
    run_.log(options_.metric, trial.curve[i].first, trial.curve[i].second,
             "trial " + std::to_string(trial.id));
}

void Board::notify(const std::string& notice) const { common::notify(options_.on_notice, notice); }

void Board::show_trials() const {
  std::vector<const Trial*> shown;
  for (const Trial& trial : engine_.trials()) shown.push_back(&trial);
  std::ranges::stable_sort(shown, std::greater(), [&](const Trial* trial) {
    return is_scored(*trial) ? merit(options_.mode, *trial->score) : -HUGE_VAL;
  });
  // The best half are kept, and a sample of the rest, so that the plot still shows what is bad.
  for (size_t i = max_rows / 2, all = shown.size(); all > max_rows && i < max_rows; ++i)
    shown[i] = shown[max_rows / 2 + (i - max_rows / 2) * (all - 1 - max_rows / 2) / (max_rows / 2 - 1)];
  shown.resize(std::min(shown.size(), max_rows));

  std::vector<std::string> names;
  for (size_t p = 0; p < std::min(space_.size(), max_columns); ++p) names.push_back(space_[p].name);
  std::vector<Run::Row> table;
  std::vector<Run::Row> lines;
  for (const Trial* trial : shown) {
    Run::Row values;
    for (size_t p = 0; p < names.size(); ++p) values.push_back(cell_of(trial->config, space_[p]));
    values.emplace_back(trial->score.value_or(NAN));
    if (is_scored(*trial)) lines.push_back(values);
    values.insert(values.begin(), {trial->id, to_string(trial->state)});
    values.insert(values.end(), {trial->time(), trial->seconds,
                                 common::first_line(trial->cause).substr(0, max_cause_bytes)});
    table.push_back(std::move(values));
  }
  names.push_back(options_.metric);
  run_.parallel_coordinates("parameters", names, lines);
  names.insert(names.begin(), {"trial", "state"});
  names.insert(names.end(), {options_.time_key.empty() ? "reached" : options_.time_key, "seconds", "cause"});
  run_.table("trials", names, table);
}

void Board::print(const Progress& progress) {
  if (progress.best == nullptr || std::exchange(printed_best_, progress.best->score) == progress.best->score)
    return;
  std::fprintf(stderr, "%d%s trials done; best %s %s, by trial %d: %s\n", progress.done,
               progress.planned > 0 ? (" of " + std::to_string(progress.planned)).c_str() : "",
               options_.metric.c_str(), short_text(*progress.best->score).c_str(), progress.best->id,
               to_string(progress.best->config).c_str());
}

void Board::refresh(double seconds, bool is_forced) {
  const Instant now = Clock::now();
  if (!is_forced && now < progress_at_) return;
  progress_at_ = now + progress_interval;
  Progress progress = engine_.progress();
  progress.seconds = seconds;
  options_.on_progress ? options_.on_progress(progress) : print(progress);
  if (!is_forced && now < tables_at_) return;
  show_trials();
  // A study of many trials spends no more than a hundredth of its time here.
  tables_at_ = Clock::now() + std::max<Duration>(table_interval, (Clock::now() - now) * 100);
  if (is_forced && shown_best_)
    run_.log("best " + options_.metric + " against seconds", seconds, *shown_best_);
}

}  // namespace rt::tuning
