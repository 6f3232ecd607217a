// Boosters and forests are all stored as one kind of model, which rt predicts without their libraries.
#pragma once

#include "learners/common/link.hpp"
#include "learners/common/model_bytes.hpp"

#include <compare>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

namespace rt::learn::learners {

/// Which rows go to the right of a split.
struct Condition {
  enum class Test : std::uint8_t { above, among, not_among };

  std::uint32_t feature = 0;
  Test test = Test::above;
  bool missing_goes_right = false;
  float threshold = 0;
  std::vector<std::uint32_t> categories{};

  auto operator<=>(const Condition&) const = default;
};

/// A tree starts as leaf 0. Split number k moves some rows of a leaf to the new leaf k + 1, so no bytes can
/// describe a cycle.
struct Tree {
  struct Split {
    std::uint32_t leaf = 0;
    /// An index into the model's conditions.
    std::uint32_t condition = 0;
  };
  /// What a leaf adds to one of the model's sums.
  struct Term {
    std::uint32_t output = 0;
    float value = 0;
  };

  std::vector<Split> splits{};
  std::vector<Term> terms{};
  /// Where each leaf's terms start, and where the last one's end.
  std::vector<std::uint32_t> starts{0};

  /// Keeps the memory for the next tree.
  void clear() {
    splits.clear();
    terms.clear();
    starts.resize(1);
  }
  /// Ends the next leaf, whose terms are those added since the one before.
  void end_leaf() { starts.push_back(terms.size()); }
  std::span<const Term> terms_of(std::size_t leaf) const {
    return std::span(terms).subspan(starts[leaf], starts[leaf + 1] - starts[leaf]);
  }
};

/// What turns the leaves' terms into predictions: link(base + scale × their sum).
struct Finish {
  Link link = Link::identity;
  /// One for each sum.
  std::vector<double> base{};
  double scale = 1;
};

class TreeWriter {
 public:
  /// The index of `condition`, which is stored once however many splits use it.
  std::uint32_t intern(const Condition& condition);
  void add(const Tree& tree);
  std::vector<std::byte> finish(DatasetView data, const Finish& finish) const;

 private:
  std::unordered_map<std::uint64_t, std::uint32_t> thresholds_;
  std::map<Condition, std::uint32_t> sets_;
  ModelWriter conditions_;
  ModelWriter trees_;
  std::size_t tree_count_ = 0;
};

/// Reads what `TreeWriter` wrote. The trees stay packed, since a forest is several times larger unpacked.
struct TreeModel {
  explicit TreeModel(const PredictRequest& request);

  /// Unpacks the next tree from a copy of `trees`.
  void read(ModelReader& reader, Tree& tree) const;

  ModelReader trees;
  Finish finish;
  std::vector<Condition> conditions;
  std::size_t tree_count = 0;
};

std::vector<double> predict_trees(const PredictRequest& request);

}  // namespace rt::learn::learners
