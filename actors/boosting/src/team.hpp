/// The workers of one try at a training. They end with it.
#pragma once

#include <rt/boosting/train.hpp>

#include "trainer.hpp"

namespace rt::boosting {

/// Its methods throw `ActorDied` or `Loss` if a worker or a part has gone.
class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  ~Team() { rt::kill(group_); }

  /// Waits until the workers have their CPUs, and sets them to work. `sets` starts with the training rows.
  void start(std::span<const Matrix> sets, const TrainOptions& options, const Orders& orders);

  int size() const { return static_cast<int>(group_.size()); }

  /// Of whichever worker answers next. Throws its error, if it has one. `finished` is held back until all
  /// have told everything, or a short training would lose their notices.
  News next();

 private:
  void hire(const Matrix& training, const TrainOptions& options);

  Group<Trainer> group_;
  std::vector<Ref<News>> asked_;
  std::optional<Finished> finished_;
  int workers_done_ = 0;
};

}  // namespace rt::boosting
