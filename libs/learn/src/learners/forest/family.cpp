#include "learners/family.hpp"

#include "learners/common/parallel.hpp"
#include "learners/common/rounds.hpp"
#include "learners/forest/grower.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace rt::learn::learners {
namespace {

constexpr std::array parameters{
    Parameter::whole("n_estimators", 1, 100'000),
    Parameter::whole("max_leaf_nodes", 2),
    Parameter::whole("max_depth", 1),
    Parameter::whole("min_samples_leaf", 1),
    Parameter::positive("max_features", 1),
    Parameter::choice("criterion", "gini,entropy", Suits::classes),
    Parameter::choice("splitter", "best,random"),
};

int tree_count(const Settings& settings) { return settings.whole("n_estimators", 300); }

TreeRules rules_of(const Settings& settings, DatasetView data) {
  const bool is_regression = data.problem() == Problem::regression;
  const auto features = static_cast<double>(data.features());
  const double share = settings.number("max_features", is_regression ? 1 : 1 / std::sqrt(features));
  const Criterion for_classes = settings.is("criterion", "entropy") ? Criterion::entropy : Criterion::gini;
  return {.split = {.criterion = is_regression ? Criterion::squared_error : for_classes,
                    .cuts_at_random = settings.is("splitter", "random"),
                    .features_tried = static_cast<std::size_t>(std::max(share * features + 1e-6, 1.0)),
                    .least_leaf_rows = static_cast<std::uint32_t>(settings.whole("min_samples_leaf", 1))},
          .max_leaves = static_cast<std::size_t>(settings.whole("max_leaf_nodes", 15'000)),
          .max_depth = static_cast<std::uint32_t>(settings.whole("max_depth", INT32_MAX))};
}

/// Collects trees in the order of their seeds, which makes the forest the same for any number of threads.
class Forest {
 public:
  Forest(const BinnedData& data, bool predicts_out_of_bag)
      : data_(data),
        finish_{.link = data.classes > 2 ? Link::shares : Link::identity,
                .base = data.classes == 0 ? data.prior
                                          : std::vector<double>(data.classes > 2 ? data.classes : 1)},
        votes_(predicts_out_of_bag ? data.targets.size() : 0),
        sums_(votes_.size() * data.prior.size()) {}

  void add(GrownTree& grown) {
    for (std::size_t k = 0; k < grown.cuts.size(); ++k) {
      grown.tree.splits[k].condition = writer_.intern(data_.condition_of(grown.cuts[k]));
    }
    writer_.add(grown.tree);
    finish_.scale = 1.0 / ++trees_;
    for (std::size_t i = 0; i < grown.out_of_bag.size(); ++i) {
      const std::size_t row = grown.out_of_bag[i];
      ++votes_[row];
      for (const Tree::Term& term : grown.tree.terms_of(grown.leaves[i])) {
        sums_[row * data_.prior.size() + term.output] += term.value;
      }
    }
  }

  WholeFit finish(DatasetView data) && {
    for (std::size_t row = 0; row < votes_.size(); ++row) {
      const std::span<double> prediction(&sums_[row * data.outputs()], data.outputs());
      // In a forest of a few trees, every one may have drawn the row.
      if (votes_[row] == 0) {
        std::ranges::copy(data_.prior, prediction.begin());
        continue;
      }
      for (std::size_t k = 0; k < finish_.base.size(); ++k) {
        prediction[k] = finish_.base[k] + prediction[k] / votes_[row];
      }
      apply_link(finish_.link, prediction);
    }
    return {writer_.finish(data, finish_), std::move(sums_)};
  }

 private:
  const BinnedData& data_;
  Finish finish_;
  TreeWriter writer_;
  int trees_ = 0;
  /// For each row, the trees that did not draw it, and what they predict.
  std::vector<std::uint32_t> votes_;
  std::vector<double> sums_;
};

WholeFit grow_forest(const Settings& settings, FitRequest request, bool predicts_out_of_bag) {
  // More trees never do harm, so there is no best round to look for.
  request.validation_rows = {};
  Rounds rounds(request, tree_count(settings), {});
  const BinnedData data(request.data, request.train_rows, request.threads);
  TreeRules rules = rules_of(settings, request.data);
  rules.predicts_out_of_bag = predicts_out_of_bag;
  std::deque<Grower> growers;
  for (int i = std::clamp(request.threads, 1, rounds.limit()); i > 0; --i) growers.emplace_back(data, rules);

  Forest forest(data, predicts_out_of_bag);
  Random random(request.seed);
  std::vector<std::uint64_t> seeds(growers.size());
  while (true) {
    for (std::uint64_t& seed : seeds) seed = random.next();
    internal::in_parallel(growers.size(), request.threads, [&](std::size_t i) { growers[i].grow(seeds[i]); });
    for (Grower& grower : growers) {
      forest.add(grower.grown());
      if (!rounds.go_on()) return std::move(forest).finish(request.data);
    }
  }
}

Estimate estimate(const Settings& settings, const Shape& shape) {
  const TreeRules rules = rules_of(settings, shape.data);
  const double trees = tree_count(settings);
  const double leaves = std::min(0.63 * shape.rows, static_cast<double>(rules.max_leaves));
  const double steps = trees * shape.rows * std::log2(leaves + 2);
  const int threads = static_cast<int>(std::clamp(shape.rows / 2000, 1.0, 16.0));
  // The packed trees exist up to three times over, while their buffer grows and when it is copied out.
  const double bytes = 20e6 + 3 * 6 * trees * leaves +
                       shape.rows * (2 * shape.features + 16 * shape.outputs + 20 + 40 * threads);
  return {.memory_bytes = static_cast<std::uint64_t>(bytes),
          .cpu_seconds = 3e-9 * steps * (static_cast<double>(rules.split.features_tried) + 4),
          .useful_threads = threads};
}

}  // namespace

constinit const Family forest_family{
    .parameters = parameters,
    .fit = [](const Settings& settings,
              const FitRequest& request) { return grow_forest(settings, request, false).model; },
    .fit_whole = [](const Settings& settings,
                    const FitRequest& request) { return grow_forest(settings, request, true); },
    .predict = predict_trees,
    .estimate = estimate,
};

}  // namespace rt::learn::learners
