/// Two small actors that the caller of `train` owns, so that they outlive the task that leads the training.
#pragma once

#include <rt/boosting/train.hpp>

#include "rank.hpp"

namespace rt::boosting {

/// Lets a leader that was killed carry on from its last checkpoint.
class Vault {
 public:
  void keep(Checkpoint checkpoint) { checkpoint_ = std::move(checkpoint); }
  Checkpoint recall() const { return checkpoint_; }

 private:
  Checkpoint checkpoint_;
};

class detail::Mailbox {
 public:
  void post(const std::vector<Report>& reports) {
    reports_.insert(reports_.end(), reports.begin(), reports.end());
  }
  std::vector<Report> take() { return std::exchange(reports_, {}); }

 private:
  std::vector<Report> reports_;
};

/// On the caller's node. One that is killed starts again, empty.
Launcher keeper();

}  // namespace rt::boosting
