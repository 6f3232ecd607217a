// A booster takes the parameters of the built-in model of its name, under the library's aliases too.
#include "learners/family.hpp"
#include "messages.hpp"

#include <rt/learn/booster.hpp>

#include <algorithm>
#include <array>

namespace rt::learn {
namespace {

using namespace learners;

/// Each is a main name, and then its aliases.
constexpr std::string_view xgboost_aliases =
    "learning_rate,eta gamma,min_split_loss reg_alpha,alpha reg_lambda,lambda";
constexpr std::string_view lightgbm_aliases =
    "learning_rate,eta,shrinkage_rate num_leaves,max_leaves min_data_in_leaf,min_child_samples "
    "min_sum_hessian_in_leaf,min_child_weight min_gain_to_split,min_split_gain "
    "feature_fraction,colsample_bytree feature_fraction_bynode,colsample_bynode bagging_fraction,subsample "
    "bagging_freq,subsample_freq lambda_l1,reg_alpha lambda_l2,reg_lambda";

/// Each is a flag, and then the parameters that it stands for.
constexpr std::string_view flags_of_parameters =
    "--rounds,n_estimators,num_boost_round,num_round,num_iterations --seed,seed,random_state "
    "--metric,eval_metric,metric --cpus-per-worker,nthread,n_jobs,num_threads --problem,num_class "
    "--gpus-per-worker,device,device_type --early-stopping,early_stopping_rounds,early_stopping_round";

constexpr std::array more_of_xgboost{Parameter::choice("tree_method", "hist,approx")};

/// The first word of the group that has `name`, or else `name`.
std::string_view head_of(std::string_view groups, std::string_view name) {
  for (std::string_view group : split(groups, ' ')) {
    const std::vector<std::string_view> words = split(group, ',');
    if (std::ranges::count(words, name) > 0) return words[0];
  }
  return name;
}

/// The problem whose one objective this is, if it is for classes.
std::optional<Problem> classes_of(std::string_view objective) {
  if (objective == "binary:logistic" || objective == "binary") return Problem::binary;
  if (objective == "multi:softprob" || objective == "multi:softmax" || objective == "multiclass")
    return Problem::multiclass;
  return {};
}

}  // namespace

bool is_parameter(std::string_view name) {
  const auto has = [](std::span<const Parameter> known, std::string_view wanted) {
    return std::ranges::count(known, wanted, &Parameter::name) > 0;
  };
  return has(xgboost_family.parameters, head_of(xgboost_aliases, name)) || has(more_of_xgboost, name) ||
         has(lightgbm_family.parameters, head_of(lightgbm_aliases, name));
}

Parameters check_parameters(BoosterKind kind, const Parameters& given, std::optional<Problem> problem) {
  const bool is_xgboost = kind == BoosterKind::xgboost;
  const std::string_view booster = to_string(kind);
  Parameters named;
  for (const auto& [name, value] : given) {
    if (const std::string_view flag = head_of(flags_of_parameters, name); flag != name)
      throw Error(cat({"rt sets ", booster, "'s ", name, " itself; use ", flag}));
    if (const auto classes = name == "objective" ? classes_of(value) : std::nullopt) {
      if (problem.value_or(*classes) == *classes) continue;
      throw Error(cat({booster, "'s objective ", value, " is not for a ", to_string(*problem),
                       " problem; leave it out, or pass --problem ", to_string(*classes)}));
    }
    const std::string_view main_name = head_of(is_xgboost ? xgboost_aliases : lightgbm_aliases, name);
    if (!named.emplace(main_name, value).second)
      throw Error(cat({booster, "'s ", main_name, " is given under two names; leave one out"}));
  }
  std::vector<Parameter> known;
  for (const Parameter& parameter : (is_xgboost ? xgboost_family : lightgbm_family).parameters) {
    if (head_of(flags_of_parameters, parameter.name) == parameter.name) known.push_back(parameter);
  }
  if (is_xgboost) known.insert(known.end(), more_of_xgboost.begin(), more_of_xgboost.end());
  return Settings(booster, known, "", named, problem.value_or(Problem::regression)).all();
}

}  // namespace rt::learn
