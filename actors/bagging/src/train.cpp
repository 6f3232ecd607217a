#include <algorithm>
#include <cmath>
#include <rt/learn/s3.hpp>

#include "common/words.hpp"
#include "importance.hpp"
#include "stack.hpp"

namespace rt::bagging {
namespace {

/// The shares of a time limit that are kept for what follows the folds.
constexpr double ending_share = 0.02;
constexpr double ending_seconds = 0.1;
constexpr double refit_share = 0.15;
constexpr double importance_share = 0.1;
/// With stacking, the base's share of the time for folds. It also gets what stacking leaves.
constexpr double base_share = 0.35;

constexpr double uploaded_bytes_a_second = 40e6;

constexpr const char* out_of_time = "the time limit left no room for it";

void open_cache(Session& session, const std::string& out) {
  try {
    session.cache = std::make_unique<learn::FoldCache>(learn::FoldCache::folder_for(out));
  } catch (const learn::FoldCache::InUse&) {
    throw;
  } catch (const learn::Error& error) {
    session.board.note(std::string(error.what()) + "; an interrupted training would start over");
  }
}

/// Takes out the models that cannot be trained here.
std::vector<Standing> take_missing(std::vector<learn::BuiltIn>& models, Board& board) {
  std::vector<Standing> absent;
  std::erase_if(models, [&](const learn::BuiltIn& model) {
    const std::optional<std::string> advice = model.missing();
    if (advice) absent.push_back({.model = model.name(), .trouble = *advice});
    return advice.has_value();
  });
  if (models.empty()) throw learn::Error(absent.at(0).trouble);
  for (const Standing& standing : absent) board.note(standing.trouble);
  return absent;
}

/// Of the driver's node, which the folds have left.
int idle_cpus() { return std::max(1, static_cast<int>(rt::nodes().at(0).free.cpus.value_or(1))); }

/// Makes the stored model, and the leaderboard's rows.
Training conclude(const Levels& levels, const learn::Schema& schema, const TrainOptions& options,
                  Deadline end) {
  const Lineup& base = *levels.base;
  const double start = seconds_now();
  Verdict verdict = weigh(levels, end);
  Training training{{schema}};
  const double threshold = training.model.threshold =
      options.threshold ? *options.threshold : learn::tune_threshold(base.goal(), verdict.out_of_fold);
  std::vector<Standing>& rows = training.leaderboard;
  if (verdict.finalists.size() > 1)
    rows.push_back({.model = std::string(learn::ensemble_name), .fit_seconds = seconds_now() - start});
  const std::vector<learn::Bag> bags = verdict.bags();
  for (auto& [tier, entrant, bag] : verdict.finalists) {
    rows.push_back(standing_of(*entrant));
    rows.back().weight = bag.weight;
    if (options.keep_all || learn::is_used(bags, bag)) bag.folds = tier->models_of(*entrant);
  }
  rows[0].score_val = learn::score_at(base.goal(), verdict.out_of_fold, threshold);
  if (!options.threshold && threshold != learn::even_threshold) {
    base.session().board.note("a row is taken for " + schema.classes[1] + " when its probability is above " +
                              common::printed("%g", threshold) + ", which scores better than 0.5");
  }

  if (options.importance) {
    training.importances =
        measure_importance(verdict, training.model, levels, options, end.after(options.refit ? 0.4 : 0.9));
  }
  const bool was_refitted =
      options.refit && refit(verdict, levels, options, end.after(base.test() ? 0.7 : 0.9));
  for (Finalist& finalist : verdict.finalists) {
    if (!finalist.bag.folds.empty()) training.model.bags.push_back(std::move(finalist.bag));
  }
  training.out_of_fold = std::move(verdict.out_of_fold);
  training.test_predictions = was_refitted && base.test()
                                  ? learn::predict(training.model.bags, base.test().view(), idle_cpus())
                                  : std::move(verdict.test_predictions);
  return training;
}

void list_unfinished(const Lineup& tier, Training& training) {
  for (const Entrant& entrant : tier.entrants()) {
    if (entrant.is_complete() || entrant.name == training.best) continue;
    Standing& row = training.left_out.emplace_back(standing_of(entrant));
    row.score_val.reset();
    if (row.trouble.empty()) row.trouble = out_of_time;
  }
}

/// Completes the leaderboard, whose first row is the stored model's, and shows it.
void publish(Training& training, const Levels& levels) {
  Board& board = levels.base->session().board;
  Standing& best = training.leaderboard[0];
  training.best = best.model;
  best.score_test = levels.base->test_score(training.test_predictions, training.model.threshold);
  rank(training.leaderboard, training.metric);
  if (training.leaderboard[0].model != training.best && training.metric == learn::Metric::accuracy) {
    board.note(
        "the ensemble is stored although " + training.leaderboard[0].model +
        " has the higher score_val: a lead in accuracy on the rows that a model stopped by seldom holds");
  }
  list_unfinished(*levels.base, training);
  if (levels.top) list_unfinished(*levels.top, training);

  std::string late;
  for (const Standing& row : training.left_out) {
    if (row.trouble == out_of_time) late += (late.empty() ? "" : ", ") + row.model;
  }
  if (!late.empty()) board.note("the time limit left no room for " + late);

  std::vector<Standing> all = training.leaderboard;
  all.insert(all.end(), training.left_out.begin(), training.left_out.end());
  board.show(all);
  if (!training.importances.empty()) board.show(training.importances);
}

}  // namespace

TrainOptions preset(std::string_view name, learn::Problem problem) {
  TrainOptions options{.models = learn::default_models(problem), .stack = name == "best"};
  if (name == "default" || name == "best") return options;
  if (name != "fast")
    throw InvalidArgument("there is no preset `" + std::string(name) + "`; choose fast, default or best");
  options.folds = 4;
  std::erase_if(options.models, [](const learn::BuiltIn& one) {
    constexpr std::array kept{"LightGBM", "XGBoost", "ExtraTreesGini", "ExtraTreesMSE"};
    return std::ranges::find(kept, one.model) == kept.end();
  });
  return options;
}

void check(const TrainOptions& options, learn::Problem problem) {
  if (options.time_limit && !(*options.time_limit >= 0))
    throw InvalidArgument("the time limit must not be negative");
  if (options.threshold && problem != learn::Problem::binary)
    throw InvalidArgument("a threshold decides between two classes, and this label is not binary");
  if (options.threshold &&
      (std::isnan(*options.threshold) || *options.threshold < 0 || *options.threshold > 1))
    throw InvalidArgument("a threshold is a probability, from 0 to 1");
  for (const learn::BuiltIn& model : options.models) {
    model.check(problem);
    if (std::ranges::count(options.models, model.model + model.suffix,
                           [](const learn::BuiltIn& each) { return each.model + each.suffix; }) > 1)
      throw InvalidArgument(model.model + " is among the models twice");
  }
  if (!options.out.empty()) learn::check_can_save(options.out);
}

Training train(const learn::Dataset& data, const TrainOptions& options) {
  const double start = seconds_now();
  const learn::Metric metric = checked_metric(options.metric, data, options.test);
  check(options, data.schema.problem);
  const double limit = options.time_limit.value_or(HUGE_VAL);
  const Deadline end{start + limit - options.time_spent};
  const double kept =
      ending_share + (options.refit ? refit_share : 0) + (options.importance ? importance_share : 0);
  const Deadline folds_end{end.after(1 - kept).at - ending_seconds};

  Session session{.metric = metric,
                  .board = Board("train " + data.schema.label, metric,
                                 {options.on_progress, options.on_leaderboard, options.on_notice}),
                  .retries = options.retries,
                  .ends_on_failure = false,
                  .time_limit = options.time_limit};
  std::vector<learn::BuiltIn> models =
      options.models.empty() ? learn::default_models(data.schema.problem) : options.models;
  const std::vector<Standing> absent = take_missing(models, session.board);
  if (learn::is_s3_url(options.out)) session.saved_bytes_a_second = uploaded_bytes_a_second;
  if (!options.out.empty()) open_cache(session, options.out);

  Levels levels{std::make_unique<Lineup>(
      session, Rows(&data), Rows(options.test),
      candidates_for(models, data.view(), {options.folds, options.repeats, options.seed}, "", options.stack),
      options.bundle)};
  for (const Entrant& entrant : levels.base->entrants()) session.board.list(entrant);
  if (options.stack) {
    levels.base->train(folds_end.after(base_share));
    if (!levels.base->complete().empty()) stack_if_it_helps(levels, options, folds_end);
  }
  levels.base->train(folds_end);

  Training training = levels.base->complete().empty() ? fall_back(*levels.base, data.schema)
                                                      : conclude(levels, data.schema, options, end);
  training.metric = metric;
  if (options.threshold) training.model.threshold = *options.threshold;
  training.left_out = absent;
  publish(training, levels);
  if (!options.out.empty()) learn::save_model(training.model, options.out);
  if (session.cache) session.cache->clear();
  training.notices = session.board.notices();
  training.seconds = seconds_now() - start;
  return training;
}

}  // namespace rt::bagging
