#include <doctest/doctest.h>

#include <cmath>
#include <deque>

#include "engine.hpp"

namespace rt::tuning {
namespace {

using State = Trial::State;

const Space space{real("x", 0, 1)};

/// Workers take turns to run an epoch, which adds the trial's `x` to its score.
struct Played {
  Played(Scheduler scheduler, int trials, double epochs, size_t workers, std::vector<Change> earlier = {},
         int most_epochs = INT32_MAX)
      : options{.metric = "score",
                .trials = trials,
                .searcher = Searcher::random,
                .scheduler = scheduler,
                .max_time = epochs},
        history(std::move(earlier)),
        engine(space, options, history, [this](const Change& change) { history.push_back(change); }) {
    for (std::deque<int> running; spent < most_epochs; ++spent) {
      for (int id = 0; running.size() < workers && (id = engine.next()) != 0;) running.push_back(id);
      if (running.empty()) break;
      const Trial& trial = engine.trial(running.front());
      running.pop_front();
      const double score = (trial.curve.empty() ? 0 : trial.curve.back().second) + trial.config.real("x");
      const State state = engine.report({trial.id, trial.time() + 1, 0, {{"score", score}}});
      state == State::running ? running.push_back(trial.id) : engine.move({trial.id, state});
    }
  }

  /// How many trials got exactly so far.
  std::map<double, int> reached() const {
    std::map<double, int> counts;
    for (const Trial& trial : engine.trials()) ++counts[trial.time()];
    return counts;
  }
  double highest_x() const {
    double highest = 0;
    for (const Trial& trial : engine.trials()) highest = std::max(highest, trial.config.real("x"));
    return highest;
  }

  Options options;
  std::vector<Change> history;
  Engine engine;
  int spent = 0;
};

TEST_CASE("FIFO runs every trial to the end") {
  CHECK(Played(Scheduler::fifo, 10, 9, 3).reached() == std::map<double, int>{{9, 10}});
}

TEST_CASE("every scheduler that stops trials still takes the best to the end, with fewer epochs") {
  for (const Scheduler scheduler :
       {Scheduler::median, Scheduler::asha, Scheduler::asha_pausing, Scheduler::hyperband}) {
    for (const size_t workers : {1, 4, 200}) {
      CAPTURE(static_cast<int>(scheduler));
      CAPTURE(workers);
      const Played played(scheduler, 100, 27, workers);
      CHECK(played.engine.best()->config.real("x") == played.highest_x());
      CHECK(played.engine.best()->state == State::finished);
      CHECK(played.spent < (scheduler == Scheduler::median ? 1800 : 900));
      CHECK(played.engine.progress().done == 100);
    }
  }
}

TEST_CASE("ASHA stops trials only at its rungs, and its pausing form promotes the best third of each") {
  for (const auto& [time, count] : Played(Scheduler::asha, 100, 27, 4).reached())
    CHECK(std::set<double>{1, 3, 9, 27}.contains(time));
  CHECK(Played(Scheduler::asha_pausing, 27, 27, 27).reached().at(1) <= 18);
  CHECK(Played(Scheduler::asha_pausing, 2, 27, 1).reached() == std::map<double, int>{{1, 1}, {27, 1}});
}

TEST_CASE("Hyperband's brackets have the sizes of its paper") {
  // 27, 12, 6 and 4 trials start at 1, 3, 9 and 27 epochs.
  CHECK(Played(Scheduler::hyperband, 49, 27, 5).reached() ==
        std::map<double, int>{{1, 18}, {3, 6 + 8}, {9, 2 + 3 + 4}, {27, 1 + 1 + 2 + 4}});
}

TEST_CASE(
    "population-based training replaces the worst with changed copies of the best, and so passes all its "
    "founders") {
  const Played played(Scheduler::pbt, 8, 20, 3);
  CHECK(played.spent == 8 * 20);
  CHECK(played.reached().at(20) == 8);
  CHECK(played.engine.trials().size() == 8 + 2 * 19);
  CHECK(*played.engine.best()->score > *Played(Scheduler::fifo, 8, 20, 3).engine.best()->score);
}

TEST_CASE("a study that is cut off anywhere resumes to its end, and repeats no epoch") {
  for (const Scheduler scheduler : {Scheduler::fifo, Scheduler::median, Scheduler::asha,
                                    Scheduler::asha_pausing, Scheduler::hyperband, Scheduler::pbt}) {
    const Played whole(scheduler, 12, 9, 1);
    for (int cut = 1; cut < whole.spent; cut += 3) {
      CAPTURE(static_cast<int>(scheduler));
      CAPTURE(cut);
      const Played rest(scheduler, 12, 9, 1, Played(scheduler, 12, 9, 1, {}, cut).history);
      CHECK(cut + rest.spent == whole.spent);
      if (scheduler != Scheduler::pbt) CHECK(rest.reached() == whole.reached());
    }
  }
}

}  // namespace
}  // namespace rt::tuning
