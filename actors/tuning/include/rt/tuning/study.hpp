/// How a study is run, and what comes of it. It needs nothing of the runtime but its types.
#pragma once

#include <functional>
#include <optional>
#include <rt/api/reservation.hpp>
#include <rt/tuning/space.hpp>

namespace rt::tuning {

using Metrics = std::map<std::string, double>;

enum class Mode : uint8_t { max, min };
enum class Searcher : uint8_t { tpe, random, grid };
/// The last three pause trials, which should then report checkpoints.
enum class Scheduler : uint8_t { fifo, median, asha, asha_pausing, hyperband, pbt };

struct Trial {
  /// `stopped` is by the scheduler, and `waiting` is for a trial that was interrupted.
  enum class State : uint8_t { waiting, running, paused, finished, stopped, failed };
  /// From 1.
  int id = 0;
  Config config{};
  State state = State::waiting;
  /// The best that it has reported, and all of that report.
  std::optional<double> score{};
  Metrics metrics{};
  /// The time key and the metric, of each report.
  std::vector<std::pair<double, double>> curve{};
  double seconds = 0;
  /// When it got its score, in seconds of the study.
  double scored_at = 0;
  /// Why it has failed.
  std::string cause{};
  /// Under population-based training, the trial from whose checkpoint it started, or 0.
  int parent = 0;

  double time() const { return curve.empty() ? 0 : curve.back().first; }
};

std::string_view to_string(Trial::State state);

struct Progress {
  /// Those that need no more running, and how many are planned, which is 0 if that is open.
  int done = 0;
  int planned = 0;
  int running = 0;
  int failed = 0;
  double seconds = 0;
  /// It lasts for the call.
  const Trial* best = nullptr;
};

inline constexpr int max_trials = 1'000'000;

struct Options {
  std::string metric;
  Mode mode = Mode::max;
  /// The study ends at the first of these. Trials count those of earlier runs too, and seconds do not.
  std::optional<int> trials{};
  std::optional<double> time_limit{};
  std::optional<double> target{};
  Searcher searcher = Searcher::tpe;
  Scheduler scheduler = Scheduler::fifo;
  /// Unless set, `epoch` where that is reported, and else the number of reports.
  std::string time_key{};
  /// A trial is finished when it reports this time. Hyperband needs it.
  std::optional<double> max_time{};
  /// No trial is judged sooner. It is the first rung, and the length of a generation.
  double grace = 1;
  /// One in so many trials passes a rung.
  double reduction = 3;
  /// Of a trial, or of each of its bundles. It has 1 CPU unless set.
  Resources resources{};
  /// Above 0, a trial gets a reservation of so many bundles for its own actors, and holds nothing itself.
  int bundles = 0;
  Strategy strategy = Strategy::pack;
  /// As many as the cluster holds, unless set.
  std::optional<int> max_concurrent{};
  /// In seconds, from a trial's start or resumption.
  std::optional<double> trial_timeout{};
  uint64_t seed = 0;
  /// On a grid, how many values a real range with no step has.
  int grid_points = 5;
  /// These are tried first.
  std::vector<Config> first{};
  /// A folder in which the study is kept, and from which it resumes. Empty keeps it in memory.
  std::string out{};
  /// Whatever else must be the same for a study to resume, such as the name of its data.
  std::string identity{};
  /// Of its run on the dashboard.
  std::string name = "tune";
  /// These are called on the thread that runs the study. Unless set, they print to standard error.
  std::function<void(const Progress&)> on_progress{};
  std::function<void(const std::string&)> on_notice{};
  /// Asked ten times a second. Once it says yes, the study ends as at its time limit.
  std::function<bool()> should_stop{};
};

/// Throws `InvalidArgument` if the study makes no sense.
void check(const Space& space, const Options& options);

struct Result {
  std::string metric;
  Space space{};
  /// In the order of their ids.
  std::vector<Trial> trials{};
  /// Its score is unset if no trial has one.
  Trial best{};
  /// The last that the best trial reported.
  std::optional<std::string> best_checkpoint{};
  /// When the score stopped improving, and which ranges may be too narrow.
  std::vector<std::string> remarks{};
  /// Of all its runs.
  double seconds = 0;

  /// For people to read.
  std::string summary() const;
  /// A row, or an element of `trials`, for each trial.
  std::string csv() const;
  std::string json() const;
};

}  // namespace rt::tuning
