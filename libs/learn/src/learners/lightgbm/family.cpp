#include "learners/family.hpp"

#include "learners/lightgbm/lightgbm_library.hpp"

#include <rt/learn/lightgbm.hpp>

#include <array>
#include <cmath>

namespace rt::learn::learners {
namespace {

constexpr std::array parameters{
    Parameter::whole("num_boost_round", 1),
    Parameter::positive("learning_rate"),
    Parameter::whole("num_leaves", 2, 131'072),
    Parameter::whole("max_depth", -1),
    Parameter::whole("min_data_in_leaf", 0),
    Parameter::number("min_sum_hessian_in_leaf", 0),
    Parameter::number("min_gain_to_split", 0),
    Parameter::positive("feature_fraction", 1),
    Parameter::positive("feature_fraction_bynode", 1),
    Parameter::positive("bagging_fraction", 1),
    Parameter::whole("bagging_freq", 0),
    Parameter::flag("extra_trees"),
    Parameter::number("lambda_l1", 0),
    Parameter::number("lambda_l2", 0),
    Parameter::number("max_delta_step", 0),
    Parameter::number("path_smooth", 0),
    Parameter::whole("max_bin", 2, 65'535),
    Parameter::whole("min_data_in_bin", 1),
    Parameter::number("cat_l2", 0),
    Parameter::number("cat_smooth", 0),
    Parameter::whole("max_cat_threshold", 1),
    Parameter::whole("max_cat_to_onehot", 1),
    Parameter::whole("min_data_per_group", 1),
    Parameter::positive("scale_pos_weight"),
    Parameter::choice("objective", "regression,regression_l1,huber,fair,poisson,quantile,mape,gamma,tweedie",
                      Suits::regression),
    Parameter::positive("alpha"),
    Parameter::number("tweedie_variance_power", 1, 1.999),
};

LightGbm learner_of(const Settings& settings) {
  LightGbm learner{.parameters = settings.all()};
  learner.learning_rate = settings.number("learning_rate", learner.learning_rate);
  learner.max_rounds = settings.whole("num_boost_round", learner.max_rounds);
  learner.leaves = settings.whole("num_leaves", learner.leaves);
  learner.parameters.erase("num_boost_round");
  return learner;
}

Estimate estimate(const Settings& settings, const Shape& shape) {
  const LightGbm learner = learner_of(settings);
  // Random thresholds take twice the rounds.
  return estimate_booster(shape, 30,
                          (settings.is("extra_trees", "true") ? 2e-9 : 1e-9) * std::cbrt(learner.leaves),
                          learner.learning_rate, learner.max_rounds);
}

}  // namespace

constinit const Family lightgbm_family{
    .parameters = parameters,
    .fit = [](const Settings& settings,
              const FitRequest& request) { return learner_of(settings).fit(request); },
    .predict = [](const PredictRequest& request) { return LightGbm{}.predict(request); },
    .missing = [] { return LightGbmLibrary::file.missing(); },
    .estimate = estimate,
    .can_use_gpu = true,
};

}  // namespace rt::learn::learners
