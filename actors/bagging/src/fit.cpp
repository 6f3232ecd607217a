#include "crew.hpp"

namespace rt::bagging {

Result detail::fit(const learn::LearnerRef& learner, const learn::Dataset& data, const Options& options,
                   const Hire& hire) {
  const double start = seconds_now();
  const learn::Metric metric = checked_metric(options.metric, data, options.test);
  std::vector<learn::Fold> folds =
      learn::make_folds(data.view(), {options.folds, options.repeats, options.seed});
  const std::vector<Node> nodes = options.placement.reservation ? std::vector<Node>() : rt::nodes();
  Entrant queued{learner.name()};
  for (learn::Fold& fold : folds) {
    Resources bundle = default_bundle(options.bundle_of ? options.bundle_of(fold) : options.bundle,
                                      static_cast<int>(folds.size()), nodes);
    queued.waiting.push_back({std::move(fold), std::move(bundle)});
  }

  Session session{metric, Board("bagging " + learner.name(), metric, {options.on_progress}), options.retries};
  session.placement = options.placement;
  Tier tier(session, Rows(&data), Rows(options.test), {std::move(queued)}, hire);
  Entrant& bag = tier.entrants()[0];
  session.board.list(bag);
  Crew(tier, {}).run();
  session.board.show(std::vector{standing_of(bag)});
  return {.model = {learner.name(), data.schema, tier.models_of(bag)},
          .out_of_fold = std::move(bag.out_of_fold),
          .metric = metric,
          .score = bag.score.value(),
          .test_predictions = std::move(bag.test_predictions),
          .test_score = bag.test_score,
          .seconds = seconds_now() - start,
          .notices = session.board.notices()};
}

}  // namespace rt::bagging
