#include "lineup.hpp"

#include <algorithm>
#include <numeric>

#include "bundles.hpp"
#include "crew.hpp"

namespace rt::bagging {
namespace {

constexpr const char* out_of_bag_name = "OOB";

std::vector<learn::BuiltIn> models_in(const std::vector<Candidate>& candidates) {
  std::vector<learn::BuiltIn> models;
  models.reserve(candidates.size());
  for (const Candidate& candidate : candidates) models.push_back(candidate.model);
  return models;
}

std::vector<Entrant> entrants_for(const std::vector<Candidate>& candidates, learn::DatasetView data,
                                  const Resources& given) {
  std::vector<learn::Estimate> estimates;
  double all_seconds = 0;
  for (const Candidate& candidate : candidates) {
    const size_t held_out = candidate.folds.at(0).held_out.size();
    estimates.push_back(candidate.model.estimate(data, data.rows() - held_out % data.rows()));
    all_seconds += estimates.back().cpu_seconds * static_cast<double>(candidate.folds.size());
  }
  const std::vector<Node> nodes = rt::nodes();
  std::vector<Entrant> entrants;
  for (const Candidate& candidate : candidates) {
    const learn::Estimate& estimate = estimates[entrants.size()];
    const Resources bundle =
        bundle_for(given, estimate, estimate.cpu_seconds / std::max(all_seconds, 1e-9), nodes);
    const double threads = std::max(1.0, bundle.cpus.value_or(1) - bundle.overhead_cpus.value_or(0));
    Entrant entrant{candidate.name, entrants.size(), candidate.model.model + "\n", candidate.rounds,
                    estimate.cpu_seconds / threads};
    for (const auto& [name, value] : candidate.model.parameters)
      entrant.identity.append(name).append("=").append(value).append("\n");
    for (const learn::Fold& fold : candidate.folds) entrant.waiting.push_back({fold, bundle});
    entrants.push_back(std::move(entrant));
  }
  return entrants;
}

}  // namespace

Lineup::Lineup(Session& session, const Rows& data, Rows test, const std::vector<Candidate>& candidates,
               const Resources& given)
    : Tier(session, data, std::move(test), entrants_for(candidates, data.view(), given),
           detail::hire_for(models_in(candidates))),
      models_(models_in(candidates)) {}

void Lineup::train(Deadline deadline) { Crew(*this, deadline).run(); }

bool is_neighbours(const learn::BuiltIn& model) { return model.name().starts_with("KNeighbors"); }

bool is_whole(const Entrant& entrant) {
  return !entrant.results.empty() && entrant.results[0].fold.name == out_of_bag_name;
}

std::vector<Candidate> candidates_for(const std::vector<learn::BuiltIn>& models, learn::DatasetView data,
                                      const learn::FoldOptions& split, const std::string& suffix,
                                      bool may_feed_stack) {
  const std::vector<learn::Fold> folds = learn::make_folds(data, split);
  learn::Fold whole{out_of_bag_name, folds[0].seed, std::vector<uint32_t>(data.rows())};
  std::iota(whole.held_out.begin(), whole.held_out.end(), 0);
  std::vector<Candidate> candidates;
  for (const learn::BuiltIn& model : models) {
    // Out of bag, a row would be predicted from the others of its group. Among rows that are alike, leaving
    // one out shifts the neighbours' answer by that row's label, which a stack would learn to read.
    const bool needs_folds =
        !model.fits_whole() || !data.groups().empty() || (may_feed_stack && is_neighbours(model));
    candidates.push_back(
        {model, model.name() + model.suffix + suffix, needs_folds ? folds : std::vector{whole}});
  }
  return candidates;
}

}  // namespace rt::bagging
