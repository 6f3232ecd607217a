#include "verdict.hpp"

#include <algorithm>

namespace rt::bagging {
namespace {

/// Scores a model that has seen the rows. For a constant, that hardly flatters.
Training baseline(const Lineup& tier, const learn::Schema& schema) {
  const learn::Baseline learner;
  const learn::DatasetView data = tier.data().view();
  const learn::FoldResult result =
      learn::fit_fold(learner, data, {"FULL"}, {.metric = tier.session().metric});
  tier.session().board.note(
      "no fold finished within the time limit, so the model gives every row the same answer; allow more "
      "time");
  Training training{
      {schema, {{.name = learner.name(), .learner = learner.name(), .folds = {{"FULL", result.model}}}}}};
  if (tier.test()) training.test_predictions = learn::predict_fold(learner, result.model, tier.test().view());
  training.leaderboard.push_back(
      {.model = learner.name(),
       .score_val = tier.goal().score(learn::predict_fold(learner, result.model, data))});
  return training;
}

int mean_rounds(const Entrant& entrant) {
  double sum = 0;
  for (const learn::FoldResult& result : entrant.results) sum += result.rounds;
  return static_cast<int>(std::lround(sum / static_cast<double>(entrant.results.size())));
}

bool refit_tier(Verdict& verdict, const Lineup& tier, const TrainOptions& options, Deadline deadline) {
  std::vector<Candidate> candidates;
  std::vector<learn::Bag*> bags;
  for (auto& [its_tier, entrant, bag] : verdict.finalists) {
    if (its_tier != &tier || bag.folds.empty() || is_whole(*entrant)) continue;
    candidates.push_back(
        {tier.model_of(*entrant), entrant->name, {{"FULL", options.seed}}, mean_rounds(*entrant)});
    bags.push_back(&bag);
  }
  Lineup full(tier.session(), tier.data(), Rows(), candidates, options.bundle);
  full.train(deadline);
  bool replaced = false;
  for (const Entrant& entrant : full.entrants()) {
    if (entrant.is_complete() && !entrant.results[0].was_cut_short) {
      bags[entrant.learner]->folds = full.models_of(entrant);
      replaced = true;
    } else {
      tier.session().board.note(entrant.name + " was not refitted" +
                                (entrant.failure.empty() ? " in time" : "") + ", so it keeps its folds");
    }
  }
  return replaced;
}

}  // namespace

std::vector<learn::Bag> Verdict::bags() const {
  std::vector<learn::Bag> all;
  all.reserve(finalists.size());
  for (const Finalist& finalist : finalists) all.push_back(finalist.bag);
  return all;
}

Verdict weigh(const Levels& levels, Deadline deadline) {
  Verdict verdict;
  std::vector<const learn::Predictions*> held_out;
  std::vector<const learn::Predictions*> tested;
  for (const Lineup* tier : {levels.base.get(), levels.top.get()}) {
    if (tier == nullptr) continue;
    for (const Entrant* entrant : tier->complete()) {
      verdict.finalists.push_back({tier,
                                   entrant,
                                   {.name = entrant->name,
                                    .learner = tier->model_of(*entrant).name(),
                                    .is_stacked = tier == levels.top.get(),
                                    .feeds_stack = std::ranges::count(levels.feeders, entrant) > 0}});
      held_out.push_back(&entrant->out_of_fold);
      tested.push_back(&entrant->test_predictions);
    }
  }
  const Session& session = levels.base->session();
  const std::vector<double> weights = learn::select_weights(
      levels.base->goal(), held_out, [&] { return session.seconds_until(deadline) < 0; });
  for (size_t i = 0; i < weights.size(); ++i) verdict.finalists[i].bag.weight = weights[i];
  verdict.out_of_fold = learn::blend(held_out, weights);
  if (levels.base->test()) verdict.test_predictions = learn::blend(tested, weights);
  return verdict;
}

Training fall_back(const Lineup& tier, const learn::Schema& schema) {
  const Entrant* furthest = nullptr;
  for (const Entrant& entrant : tier.entrants()) {
    if (entrant.failure.empty() && (furthest == nullptr || entrant.results.size() > furthest->results.size()))
      furthest = &entrant;
  }
  if (furthest == nullptr) {
    const Entrant& first = tier.entrants()[0];
    throw learn::Error("no model could be trained; " + first.name + " failed: " + first.failure);
  }
  if (furthest->results.empty()) return baseline(tier, schema);
  tier.session().board.note("no model finished within the time limit, so this one has only " +
                            std::to_string(furthest->results.size()) + " of " + furthest->name + "'s " +
                            std::to_string(furthest->folds) + " folds");
  Training training{{schema,
                     {{.name = furthest->name,
                       .learner = tier.model_of(*furthest).name(),
                       .folds = tier.models_of(*furthest)}}}};
  if (tier.test()) training.test_predictions = learn::bagged_test_predictions(furthest->results);
  training.leaderboard.push_back(standing_of(*furthest));
  return training;
}

bool refit(Verdict& verdict, const Levels& levels, const TrainOptions& options, Deadline deadline) {
  const bool replaced =
      refit_tier(verdict, *levels.base, options, levels.top ? deadline.after(0.6) : deadline);
  return (levels.top && refit_tier(verdict, *levels.top, options, deadline)) || replaced;
}

}  // namespace rt::bagging
