// A family is the code behind some of the built-in models, which differ only in their default parameters.
#pragma once

#include "learners/common/settings.hpp"

#include <rt/learn/portfolio.hpp>

namespace rt::learn::learners {

/// The size of a fit, in numbers that multiply without overflow.
struct Shape {
  double rows = 0;
  double features = 0;
  /// As `raw_outputs`.
  double outputs = 0;
  DatasetView data;
};

struct Family {
  std::span<const Parameter> parameters;
  std::vector<std::byte> (*fit)(const Settings&, const FitRequest&) = nullptr;
  /// Null unless the family can predict its own training rows fairly.
  WholeFit (*fit_whole)(const Settings&, const FitRequest&) = nullptr;
  std::vector<double> (*predict)(const PredictRequest&) = nullptr;
  /// Null if it needs nothing but rt.
  std::optional<std::string> (*missing)() = nullptr;
  Estimate (*estimate)(const Settings&, const Shape&) = nullptr;
  bool can_use_gpu = false;
};

/// For a library that takes `megabytes` to load, and `cell_seconds` to boost one output of one feature of
/// one row once.
Estimate estimate_booster(const Shape& shape, double megabytes, double cell_seconds, double learning_rate,
                          double max_rounds);

extern const Family catboost_family;
extern const Family fastai_family;
extern const Family forest_family;
extern const Family lightgbm_family;
extern const Family neighbours_family;
extern const Family torch_family;
extern const Family xgboost_family;

}  // namespace rt::learn::learners
