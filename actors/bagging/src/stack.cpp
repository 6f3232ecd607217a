#include "stack.hpp"

#include <algorithm>
#include <numeric>

namespace rt::bagging {
namespace {

/// One of so many parts is held out.
constexpr int trial_parts = 8;
constexpr int trial_folds = 4;
constexpr size_t least_rows = 200;
constexpr size_t least_groups = 16;
/// With many classes, more inputs would swamp the features and the memory.
constexpr size_t max_inputs = 400;

/// The best of the complete entrants, as many as `max_inputs` allows, in the tier's order.
std::vector<const Entrant*> feeders_in(const Lineup& tier) {
  std::vector<const Entrant*> feeders = tier.complete();
  std::ranges::stable_sort(feeders, std::greater(), [&](const Entrant* entrant) {
    return learn::merit(tier.session().metric, entrant->score.value());
  });
  feeders.resize(std::min(feeders.size(), std::max<size_t>(max_inputs / tier.data().view().outputs(), 1)));
  std::ranges::sort(feeders, {}, &Entrant::learner);
  return feeders;
}

std::vector<learn::BuiltIn> models_of(const Lineup& tier, const std::vector<const Entrant*>& entrants) {
  std::vector<learn::BuiltIn> models;
  models.reserve(entrants.size());
  for (const Entrant* entrant : entrants) models.push_back(tier.model_of(*entrant));
  return models;
}

Rows with_inputs(const Rows& rows, const std::vector<const Entrant*>& feeders,
                 learn::Predictions Entrant::*part) {
  if (!rows) return rows;
  std::vector<const learn::Predictions*> inputs;
  inputs.reserve(feeders.size());
  for (const Entrant* feeder : feeders) inputs.push_back(&(feeder->*part));
  return Rows(learn::stack_features(rows.view(), inputs));
}

void add_top(Levels& levels, const std::vector<learn::BuiltIn>& models, const learn::FoldOptions& split,
             const std::string& suffix, const Resources& bundle) {
  const Lineup& base = *levels.base;
  const Rows data = with_inputs(base.data(), levels.feeders, &Entrant::out_of_fold);
  levels.top = std::make_unique<Lineup>(base.session(), data,
                                        with_inputs(base.test(), levels.feeders, &Entrant::test_predictions),
                                        candidates_for(models, data.view(), split, suffix, false), bundle);
}

/// The models that feed the stack, trained again without some rows, which become their test data.
Levels trial_base(const Lineup& real, const learn::FoldOptions& split, const Resources& bundle) {
  const learn::DatasetView data = real.data().view();
  const std::vector<uint32_t> held_out =
      learn::make_folds(data, {trial_parts, 1, split.seed + 1})[0].held_out;
  std::vector<uint32_t> rest(data.rows());
  std::iota(rest.begin(), rest.end(), 0);
  std::erase_if(rest, [&](uint32_t row) { return std::ranges::binary_search(held_out, row); });
  const Rows rows(learn::select_rows(data, rest));
  return {std::make_unique<Lineup>(
      real.session(), rows, Rows(learn::select_rows(data, held_out)),
      candidates_for(models_of(real, feeders_in(real)), rows.view(), split, " (trial)", true), bundle)};
}

/// The models that earn a place on top in the trial. None if stacking loses it.
std::vector<learn::BuiltIn> run_trial(const Lineup& real, const TrainOptions& options, Deadline deadline) {
  Session& session = real.session();
  const learn::FoldOptions split{std::min(options.folds, trial_folds), 1, options.seed};
  Levels trial = trial_base(real, split, options.bundle);
  trial.base->train(deadline.after(0.5));
  std::vector<learn::BuiltIn> models = models_of(real, real.complete());
  // Distances make no use of a few strong features among many weak ones.
  std::erase_if(models, is_neighbours);
  if (trial.base->complete().empty() || models.empty()) {
    session.board.note("stacking was not tried: no model that can be stacked finished its trial");
    return {};
  }
  const auto score_of = [&](const Verdict& verdict) {
    return trial.base->test_score(verdict.test_predictions, learn::even_threshold).value();
  };
  const double plain = score_of(weigh(trial, deadline));
  trial.feeders = trial.base->complete();
  add_top(trial, models, split, "_L2 (trial)", options.bundle);
  trial.top->train(deadline.after(0.95));
  const Verdict verdict = weigh(trial, deadline);
  const double stacked = score_of(verdict);
  const bool helps = learn::merit(session.metric, stacked) > learn::merit(session.metric, plain);
  session.board.note(std::string(helps ? "stacking is kept" : "stacking is left out") + ": on " +
                     std::to_string(trial.base->test().view().rows()) + " held-out rows it scores " +
                     score_text(stacked) + " against " + score_text(plain) + " without");
  models.clear();
  for (const auto& [tier, entrant, bag] : verdict.finalists) {
    if (helps && bag.is_stacked && bag.weight > 0) models.push_back(tier->model_of(*entrant));
  }
  return models;
}

}  // namespace

void stack_if_it_helps(Levels& levels, const TrainOptions& options, Deadline deadline) {
  Session& session = levels.base->session();
  const learn::DatasetView data = levels.base->data().view();
  if (data.rows() < least_rows || (!data.groups().empty() && data.group_count() < least_groups)) {
    return session.board.note("stacking was not tried: it takes " + std::to_string(least_rows) +
                              " rows, and " + std::to_string(least_groups) +
                              " groups if there are any, to tell whether it helps");
  }
  const size_t model_bytes = session.model_bytes;
  const std::vector<learn::BuiltIn> models = run_trial(*levels.base, options, deadline.after(0.6));
  session.model_bytes = model_bytes;
  if (models.empty()) return;
  levels.feeders = feeders_in(*levels.base);
  add_top(levels, models, {options.folds, options.repeats, options.seed}, "_L2", options.bundle);
  for (const Entrant& entrant : levels.top->entrants()) session.board.list(entrant);
  levels.top->train(deadline);
}

}  // namespace rt::bagging
