// Grows one tree of a forest at a time, and keeps its buffers for the next.
#pragma once

#include "learners/forest/splitter.hpp"
#include "learners/trees/walker.hpp"

namespace rt::learn::learners {

struct TreeRules {
  SplitRules split;
  std::size_t max_leaves = 0;
  std::uint32_t max_depth = 0;
  bool predicts_out_of_bag = false;
};

struct GrownTree {
  /// Its conditions are still to be filled in, from `cuts`.
  Tree tree;
  /// One for each split.
  std::vector<Cut> cuts;
  /// The rows that were not drawn, and the leaf of each.
  std::vector<std::uint32_t> out_of_bag;
  std::vector<std::uint32_t> leaves;
};

class Grower {
 public:
  Grower(const BinnedData& data, const TreeRules& rules);

  void grow(std::uint64_t seed);
  GrownTree& grown() { return grown_; }

 private:
  struct Leaf {
    std::uint32_t first = 0;
    std::uint32_t size = 0;
    std::uint32_t depth = 0;
    std::uint64_t constant_features = 0;
    Cut best{};
  };

  std::span<Sample> samples_of(const Leaf& leaf) {
    return std::span(samples_).subspan(leaf.first, leaf.size);
  }
  void draw(Random& random);
  void consider(std::uint32_t leaf, Random& random);
  void split(std::uint32_t leaf);
  void add_terms(const Leaf& leaf);
  void place_out_of_bag();

  const BinnedData& data_;
  TreeRules rules_;
  Splitter splitter_;
  std::vector<std::uint32_t> draws_;
  /// The samples of a leaf lie together.
  std::vector<Sample> samples_;
  std::vector<Sample> moved_;
  std::vector<Leaf> leaves_;
  /// The leaves that can be split, with their gains.
  std::vector<std::pair<double, std::uint32_t>> open_;
  /// Whether the tree can run into its limit of leaves. The best gain then goes first, and `open_` is a heap.
  /// Otherwise the order makes no difference, and a stack is kinder to the cache.
  bool is_limited_ = false;
  std::vector<double> class_weights_;
  LinkedTree links_;
  GrownTree grown_;
};

}  // namespace rt::learn::learners
