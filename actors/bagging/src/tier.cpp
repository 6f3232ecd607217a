#include "tier.hpp"

#include <algorithm>

namespace rt::bagging {

double Session::seconds_until(Deadline deadline) const {
  return deadline.seconds_left() - static_cast<double>(model_bytes) / saved_bytes_a_second;
}

learn::Metric checked_metric(std::optional<learn::Metric> given, const learn::Dataset& data,
                             const learn::Dataset* test) {
  const learn::Metric metric = given.value_or(learn::default_metric(data.schema.problem));
  learn::check_metric(metric, data.schema.problem);
  if (test != nullptr && test->schema != data.schema)
    throw InvalidArgument("the test data has a schema of its own: make it with learn::apply_schema");
  return metric;
}

Tier::Tier(Session& session, Rows data, Rows test, std::vector<Entrant> entrants, detail::Hire hire)
    : session_(session),
      data_(std::move(data)),
      test_(std::move(test)),
      entrants_(std::move(entrants)),
      hire_(std::move(hire)) {
  if (session_.cache)
    rows_digest_ = learn::FoldCache::digest(data_.bytes()) + learn::FoldCache::digest(test_.bytes());
  size_t resumed = 0;
  for (Entrant& entrant : entrants_) {
    entrant.folds = static_cast<int>(entrant.waiting.size());
    if (!session_.cache) continue;
    for (Work& work : std::exchange(entrant.waiting, {})) {
      if (!resume(entrant, work.fold)) entrant.waiting.push_back(std::move(work));
    }
    resumed += entrant.results.size();
  }
  if (resumed > 0) {
    session_.board.note("resuming from " + std::to_string(resumed) + " finished fold" +
                        (resumed == 1 ? "" : "s") + " in " + session_.cache->folder());
  }
}

std::vector<const Entrant*> Tier::complete() const {
  std::vector<const Entrant*> found;
  for (const Entrant& entrant : entrants_) {
    if (entrant.is_complete()) found.push_back(&entrant);
  }
  return found;
}

std::optional<double> Tier::test_score(const learn::Predictions& predictions, double threshold) const {
  if (!test_ || test_.view().labels().empty()) return std::nullopt;
  return score_at({session_.metric, test_.view().labels(), test_.view().weights()}, predictions, threshold);
}

/// A fold that was cut short serves only a training with the same limit.
std::string Tier::key_of(const Entrant& entrant, const learn::Fold& fold, bool was_cut_short) const {
  std::string key = entrant.identity;
  for (const std::string& part :
       {rows_digest_, std::string(to_string(session_.metric)), std::to_string(entrant.rounds), fold.name,
        std::to_string(fold.seed), learn::FoldCache::digest(std::as_bytes(std::span(fold.held_out))),
        was_cut_short ? std::to_string(session_.time_limit.value_or(0)) : ""}) {
    key.append(part).append("\n");
  }
  key.pop_back();
  return key;
}

bool Tier::resume(Entrant& entrant, const learn::Fold& fold) {
  for (const bool was_cut_short : {false, true}) {
    if (was_cut_short && !session_.time_limit) break;
    std::string key = key_of(entrant, fold, was_cut_short);
    std::optional<learn::FoldResult> result = session_.cache->load(key);
    if (!result) continue;
    result->fold = fold;
    record(entrant, std::move(*result), std::move(key));
    return true;
  }
  return false;
}

void Tier::accept(Entrant& entrant, learn::FoldResult result) {
  std::string key;
  if (session_.cache) {
    try {
      key = key_of(entrant, result.fold, result.was_cut_short);
      session_.cache->store(key, result);
    } catch (const learn::Error& error) {
      key.clear();
      session_.board.note(std::string(error.what()) + "; an interrupted training would lose folds");
    }
  }
  Progress progress{.event = Progress::Event::finished, .fold = result.fold.name, .seconds = result.seconds};
  record(entrant, std::move(result), std::move(key));
  progress.score = entrant.fold_scores.back();
  tell(entrant, std::move(progress));
}

void Tier::record(Entrant& entrant, learn::FoldResult result, std::string key) {
  for (const std::string& notice : result.notices) session_.board.note(notice);
  session_.model_bytes += result.model.size();
  // Most models get no weight, so they wait on the disk until that is known.
  if (!key.empty()) result.model = detail::Blob();
  entrant.fold_scores.push_back(goal().score(result.fold.held_out, result.predictions));
  entrant.keys.push_back(std::move(key));
  entrant.results.push_back(std::move(result));
  if (!entrant.is_complete()) return;

  size_t held_out = 0;
  for (const learn::FoldResult& fold : entrant.results) held_out += fold.fold.held_out.size();
  if (held_out >= data_.view().rows()) {
    entrant.out_of_fold = learn::out_of_fold(data_.view(), entrant.results);
    entrant.score = goal().score(entrant.out_of_fold);
  }
  if (test_) entrant.test_predictions = learn::bagged_test_predictions(entrant.results);
  entrant.test_score = test_score(entrant.test_predictions, learn::even_threshold);
  for (learn::FoldResult& fold : entrant.results) {
    fold.predictions = learn::Predictions();
    fold.test_predictions = learn::Predictions();
  }
}

void Tier::tell(const Entrant& entrant, Progress progress) const {
  progress.model = entrant.name;
  for (const Entrant& each : entrants_) {
    progress.finished += static_cast<int>(each.results.size());
    progress.total += each.failure.empty() ? each.folds : static_cast<int>(each.results.size());
  }
  session_.board.tell(progress);
}

std::vector<learn::FoldModel> Tier::models_of(const Entrant& entrant) const {
  std::vector<learn::FoldModel> models;
  for (size_t i = 0; i < entrant.results.size(); ++i) {
    const learn::FoldResult& result = entrant.results[i];
    learn::FoldModel& model = models.emplace_back(learn::FoldModel{result.fold.name, result.model});
    if (entrant.keys[i].empty()) continue;
    std::optional<learn::FoldResult> stored = session_.cache->load(entrant.keys[i]);
    if (!stored) {
      throw learn::Error("fold " + model.name + " of " + entrant.name + " has gone from " +
                         session_.cache->folder() +
                         "; train again, and the folds that are left will be used");
    }
    model.bytes = std::move(stored->model);
  }
  std::ranges::sort(models, learn::goes_before, &learn::FoldModel::name);
  return models;
}

}  // namespace rt::bagging
