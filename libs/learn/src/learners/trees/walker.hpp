// Finds the leaves of large trees. All rows take one step before any takes the next, so the processor has
// many independent loads in flight.
#pragma once

#include "learners/trees/keys.hpp"

#include <array>

namespace rt::learn::learners {

/// A tree with links from each split to what follows it.
class LinkedTree {
 public:
  static constexpr std::size_t block_rows = 1024;

  /// The tree must have a split.
  void link(std::span<const Tree::Split> splits);

  /// Sets `leaves[i]` for each i under `count`, which is at most `block_rows`. `goes_right(split, i)`
  /// decides.
  template <class GoesRight>
  void walk(std::uint32_t count, std::uint32_t* leaves, GoesRight goes_right) const {
    std::array<std::uint32_t, block_rows> walking;
    for (std::uint32_t i = 0; i < count; ++i) {
      walking[i] = i;
      leaves[i] = split_bit;
    }
    const std::uint32_t* const next = next_.data();
    while (count > 0) {
      std::uint32_t kept = 0;
      for (std::uint32_t at = 0; at < count; ++at) {
        const std::uint32_t i = walking[at];
        const std::uint32_t split = leaves[i] - split_bit;
        const std::uint32_t reached = next[2 * split + static_cast<std::uint32_t>(goes_right(split, i))];
        leaves[i] = reached;
        walking[kept] = i;
        kept += reached / split_bit;
      }
      count = kept;
    }
  }

 private:
  static constexpr std::uint32_t split_bit = 1U << 31;

  /// Left and right of each split: a leaf, or a split with `split_bit`.
  std::vector<std::uint32_t> next_;
  /// For each leaf, where `next_` refers to it.
  std::vector<std::uint32_t> referrer_;
};

class Walker {
 public:
  /// `keys` is from `plan.keys_of`.
  Walker(const KeyPlan& plan, std::span<const std::uint32_t> keys, std::size_t rows)
      : plan_(plan), keys_(keys), rows_(rows) {}

  void set_tree(const Tree& tree);

  /// The leaves of `count` rows from row `first`. They last until the next call.
  const std::uint32_t* leaves(std::size_t first, std::size_t count);

 private:
  struct Step {
    const std::uint32_t* keys;
    std::uint32_t first_right;
    std::uint32_t condition;
  };

  const KeyPlan& plan_;
  std::span<const std::uint32_t> keys_;
  std::size_t rows_;
  LinkedTree links_;
  std::vector<Step> steps_;
  std::array<std::uint32_t, LinkedTree::block_rows> leaves_{};
};

}  // namespace rt::learn::learners
