/// Tiers of built-in models.
#pragma once

#include "tier.hpp"

namespace rt::bagging {

/// A built-in model, and the folds that it is to train.
struct Candidate {
  learn::BuiltIn model;
  std::string name;
  std::vector<learn::Fold> folds;
  int rounds = 0;
};

/// A tier that knows its entrants' learners.
class Lineup : public Tier {
 public:
  /// Each fold's bundle is `given`, completed from its learner's estimate.
  Lineup(Session& session, const Rows& data, Rows test, const std::vector<Candidate>& candidates,
         const Resources& given);

  const learn::BuiltIn& model_of(const Entrant& entrant) const { return models_[entrant.learner]; }
  void train(Deadline deadline);

 private:
  std::vector<learn::BuiltIn> models_;
};

bool is_neighbours(const learn::BuiltIn& model);

/// Whether the entrant is one model of all rows, validated out of bag.
bool is_whole(const Entrant& entrant);

/// `models`, each under its name and `suffix`. Those that can be validated out of bag need no folds.
std::vector<Candidate> candidates_for(const std::vector<learn::BuiltIn>& models, learn::DatasetView data,
                                      const learn::FoldOptions& split, const std::string& suffix,
                                      bool may_feed_stack);

}  // namespace rt::bagging
