/// Deciding which trials go on. All that a scheduler knows follows from the trials' reports, so a study that
/// resumes only has to tell it those again.
#pragma once

#include <memory>
#include <rt/tuning/study.hpp>

namespace rt::tuning {

enum class Verdict : uint8_t { go_on, pause, stop };

/// What a free worker could do other than a new trial.
struct Move {
  /// A paused trial.
  int trial = 0;
  /// Unless 0, that trial stops, and a changed copy of this one takes its place.
  int donor = 0;
};

class Policy {
 public:
  virtual ~Policy() = default;
  /// The trial's curve has a new point, and its time before that was `before`.
  virtual Verdict judge(const Trial& /*trial*/, double /*before*/) { return Verdict::go_on; }
  /// `is_closed` says that no new trial will come.
  virtual std::optional<Move> next(bool /*is_closed*/) { return std::nullopt; }
};

/// Both arguments outlive it.
std::unique_ptr<Policy> make_policy(const Options& options, const std::vector<Trial>& trials);

}  // namespace rt::tuning
