/// Hyperparameter search across a cluster. docs/tuning.md is the guide.
///
///     void trial(const Config& config, Reporter& reporter) {
///       for (int epoch = 1; epoch <= 10; ++epoch) reporter.report({{"epoch", epoch}, {"accuracy",
///       train(config)}});
///     }
///     Result result = run<trial>({log_real("lr", 1e-4, 1e-1)}, {.metric = "accuracy", .trials = 20});
#pragma once

#include <rt/rt.hpp>
#include <rt/tuning/study.hpp>

namespace rt::tuning {

/// Thrown by `report` when the trial is to end or pause. Let it pass.
struct Stopped : std::exception {
  const char* what() const noexcept override { return "the study has stopped this trial"; }
};

/// A metric's name and value, which may be of any type of number.
struct Reading {
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Reading(std::string key, Number number) : name(std::move(key)), value(static_cast<double>(number)) {}
  std::string name;
  double value;
};

inline constexpr size_t max_metrics = 100;

namespace detail {

class Hub;

/// One run of a trial.
struct Seat {
  Actor<Hub> hub{};
  int trial = 0;
  uint64_t run = 0;
  Ref<std::string> checkpoint{};
  Resources resources{};
  Placement placement{};
};

}  // namespace detail

/// A trial's line to its study. It can be sent to a task or actor on any node, and used there.
class Reporter {
 public:
  Reporter() = default;
  explicit Reporter(detail::Seat seat) : seat_(std::move(seat)) {}

  /// Waits for the scheduler's verdict, and throws `Stopped` unless the trial is to go on.
  void report(const std::vector<Reading>& metrics) const;
  /// With the bytes from which the trial could go on after this report.
  void report(const std::vector<Reading>& metrics, std::string checkpoint) const;
  /// Of a trial that is resumed or has a parent: the last checkpoint.
  std::optional<std::string> checkpoint() const;
  /// Marks the trial as failed, with no backtrace.
  void fail(std::string cause) const;
  /// Adds text to the trial's log in the study's folder.
  void log(std::string text) const;

  int trial() const { return seat_.trial; }

  /// The trial's bundles, for the `placement` of a group, of bagging or of boosting.
  Placement placement() const;
  /// An actor in each of the trial's bundles, which can make collective calls. They end with the trial's
  /// function.
  template <class T, class... Arguments>
  Group<T> spawn_group(Arguments&&... arguments) {
    Group<T> group = members().template spawn_group<T>(static_cast<int64_t>(seat_.placement.bundles),
                                                       std::forward<Arguments>(arguments)...);
    groups_.emplace_back(nullptr, [group](void*) { rt::kill(group); });
    return group;
  }

 private:
  friend struct rt::Codec<Reporter>;
  Launcher members() const;

  detail::Seat seat_;
  std::vector<std::shared_ptr<void>> groups_;
};

namespace detail {

using Launch = std::function<Ref<void>(const rt::Options&, const Config&, const Seat&)>;
Result run(const Space& space, const Options& options, const Launch& launch);

template <auto Function, class... Rest>
void trial(const Config& config, Seat seat, Rest... rest) {
  Reporter reporter(std::move(seat));
  try {
    Function(config, reporter, std::forward<Rest>(rest)...);
  } catch (const Stopped&) {
    // The study knows.
  }
}

template <auto Function, class First, class Second, class... Rest, class... Arguments>
Launch launch_of(void (*)(First, Second, Rest...), const Arguments&... arguments) {
  return [&](const rt::Options& options, const Config& config, const Seat& seat) {
    return rt::with(options).remote<trial<Function, Rest...>>(config, seat, arguments...);
  };
}

}  // namespace detail

/// Runs `Function(config, reporter, arguments...)` for each trial. Pass large arguments as refs. It throws if
/// the study makes no sense, if no node could run a trial, or if the first trials all fail alike.
template <auto Function, class... Arguments>
Result run(const Space& space, const Options& options, const Arguments&... arguments) {
  return detail::run(space, options, detail::launch_of<Function>(+Function, arguments...));
}

}  // namespace rt::tuning

template <>
struct rt::Codec<rt::tuning::Reporter> {
  static void write(Writer& out, const tuning::Reporter& reporter) { out.write(reporter.seat_); }
  static tuning::Reporter read(Reader& in) { return tuning::Reporter(in.read<tuning::detail::Seat>()); }
};
