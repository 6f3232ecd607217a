/// Tuning the models that come with rt, as `rt train --tune` does.
#pragma once

#include <rt/learn/learn.hpp>
#include <rt/tuning/study.hpp>

namespace rt::tuning {

/// The parameters that are worth tuning, less those that the model sets.
Space space_for(const learn::BuiltIn& model);

struct ModelOptions {
  /// For each model. The first is the model as it is.
  int trials = 20;
  learn::FoldOptions split{};
  learn::Metric metric = learn::Metric::accuracy;
  /// In seconds, for all of them.
  std::optional<double> time_limit{};
  Resources resources{};
  /// A folder to resume from.
  std::string out{};
  std::function<void(const std::string&)> on_notice = [](const std::string&) {};
};

/// The models that tuning has improved, with their new parameters and the suffix "_Tuned".
std::vector<learn::BuiltIn> tune_models(const learn::Dataset& data, const std::vector<learn::BuiltIn>& models,
                                        const ModelOptions& options);

}  // namespace rt::tuning
