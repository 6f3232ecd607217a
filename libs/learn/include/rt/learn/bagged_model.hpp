#pragma once

#include <rt/learn/fit.hpp>
#include <rt/learn/schema.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace rt::learn {

/// What one fold learned.
struct FoldModel {
  std::string name;
  std::vector<std::byte> bytes{};

  bool operator==(const FoldModel&) const = default;
};

/// The models of all folds, which predict together.
struct BaggedModel {
  /// The name of the learner that can read the folds' bytes.
  std::string learner;
  Schema schema{};
  std::vector<FoldModel> folds{};

  bool operator==(const BaggedModel&) const = default;
};

/// Collects trained folds, given in any order.
BaggedModel make_bagged_model(const LearnerRef& learner, const Schema& schema,
                              std::span<const FoldResult> results);

/// The mean of the folds' predictions for `data`, which `apply_schema` made from `model.schema`.
Predictions predict(const LearnerRef& learner, const BaggedModel& model, DatasetView data, int threads = 1);

/// Writes `folder` whole or not at all. It replaces an empty folder or an earlier model, and nothing else.
/// Here and below, `folder` may be s3://BUCKET/PATH.
void save_model(const BaggedModel& model, const std::string& folder);

/// Throws the `Error` that `save_model` would for this place, so that it can come before the training.
void check_can_save(const std::string& folder);

/// Throws `Error` if `folder` holds no model, a damaged one, one in a newer format, or an ensemble.
BaggedModel load_model(const std::string& folder);

}  // namespace rt::learn
