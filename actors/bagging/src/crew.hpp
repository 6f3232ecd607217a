/// The members that take a tier's folds from its one queue.
#pragma once

#include <list>

#include "schedule.hpp"
#include "tier.hpp"

namespace rt::bagging {

class Crew {
 public:
  Crew(Tier& tier, Deadline deadline);
  Crew(const Crew&) = delete;
  /// Folds that are still training are ended, and wait again.
  ~Crew();

  /// Trains until no fold is left, or no time. If the session `ends_on_failure`, it throws what a learner
  /// threw, or `ActorDied` when a fold is out of retries.
  void run();

 private:
  struct Seat {
    detail::Member member;
    int group_size = 1;
    Entrant* entrant = nullptr;
    Work work{};
    Ref<learn::FoldResult> result{};
    /// What it is taken to use beyond its bundle, since a fold like its own ran out of memory.
    int64_t unheld_memory = 0;
    /// Which of the session's reserved bundles it is in, if there are any.
    size_t place = 0;
  };

  double seconds_left() const { return tier_.session().seconds_until(deadline_); }
  Entrant* next() const { return schedule_.next(seconds_left(), nodes_); }
  int64_t unheld_memory() const;
  /// False if it is too soon to tell whether there is room.
  bool grow();
  void fill_reservation();
  void hire(Entrant& entrant, int size);
  void start(Seat& seat, Entrant& entrant);
  void on_result(Seat seat);
  /// False if the seat's work has failed for good.
  bool retry(Seat& seat, const Error& error);
  void give_up(Entrant& entrant, const Error& error);

  Tier& tier_;
  Deadline deadline_;
  Schedule schedule_;
  std::vector<Node> nodes_;
  std::list<Seat> seats_;
};

}  // namespace rt::bagging
