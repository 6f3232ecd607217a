#pragma once

#include <rt/learn/dataset.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace rt::learn {

/// How to split a dataset.
struct FoldOptions {
  int folds = 8;
  /// How many times the rows are shuffled and split.
  int repeats = 1;
  std::uint64_t seed = 0;
};

/// One model's share of a split: it trains on every row that is not held out.
struct Fold {
  /// S1F1 is the first fold of the first repeat.
  std::string name;
  /// For the learner's random choices.
  std::uint64_t seed = 0;
  /// Row indices in ascending order.
  std::vector<std::uint32_t> held_out{};
};

/// The order of folds' names, in which S1F10 follows S1F9.
bool goes_before(const std::string& name, const std::string& other);

/// Splits the rows, keeping the classes' shares in every fold, and each of the data's groups in one. The
/// result is the same on every platform.
std::vector<Fold> make_folds(DatasetView data, const FoldOptions& options = {});

}  // namespace rt::learn
