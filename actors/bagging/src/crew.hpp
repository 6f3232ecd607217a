/// The queue of folds and the members that take from it.
#pragma once

#include <deque>
#include <list>
#include <rt/bagging/bagging.hpp>

namespace rt::bagging {

class Crew {
 public:
  Crew(const learn::Dataset& data, const Options& options, learn::Metric metric, const detail::Hire& hire);

  /// Trains every fold. Throws what a learner threw, or `ActorDied` when a fold is out of retries.
  std::vector<learn::FoldResult> run();

 private:
  struct Work {
    learn::Fold fold;
    Resources bundle;
    int losses = 0;
  };
  struct Seat {
    detail::Member member;
    int group_size = 1;
    Work work{};
    Ref<learn::FoldResult> result{};
  };

  void grow();
  void take_next(Seat& seat);
  /// False if the member died.
  bool collect(Seat& seat);
  void report(Progress progress) const;

  const learn::Dataset& data_;
  const Options& options_;
  learn::Metric metric_;
  const detail::Hire& hire_;
  Ref<detail::Blob> stored_data_;
  Ref<detail::Blob> stored_test_;
  int total_ = 0;
  std::deque<Work> queue_;
  std::list<Seat> seats_;
  std::vector<learn::FoldResult> results_;
};

}  // namespace rt::bagging
