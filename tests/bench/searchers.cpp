// The median best of 100 trials over 30 seeds, for TPE and for random search. peers/optuna_search.py has the
// same functions.
//
//     searchers [tpe|random [FIRST_SEED [SEEDS]]]
#include <algorithm>
#include <cstdio>

#include "../unit/tuning/objectives.hpp"

int main(int argc, char** argv) {
  using namespace rt::tuning;
  const int first_seed = argc > 2 ? std::stoi(argv[2]) : 0;
  const Searcher searcher =
      argc > 1 && std::string_view(argv[1]) == "random" ? Searcher::random : Searcher::tpe;
  for (const Objective& objective : objectives())
    std::printf("%s_regret %.5f\n", objective.name,
                median_regret(objective, searcher, first_seed, argc > 3 ? std::stoi(argv[3]) : 30));
}
