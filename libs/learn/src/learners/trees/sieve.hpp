// Finds the leaves of small trees for many rows at once. A leaf is a set of rows, a bit each, so a split is a
// few instructions for hundreds of rows, and none of them is a branch.
#pragma once

#include "learners/trees/keys.hpp"

#include <array>

namespace rt::learn::learners {

class Sieve {
 public:
  static constexpr std::size_t block_rows = 1024;
  static constexpr std::size_t max_leaves = 256;

  /// `keys` is from `plan.keys_of`.
  Sieve(const KeyPlan& plan, std::span<const std::uint32_t> keys, std::size_t rows);

  /// The leaf of each row in the block that starts at row `first`. It lasts until the next call.
  const std::uint8_t* leaves(const Tree& tree, std::size_t first);

 private:
  using RowSet = std::array<std::uint64_t, block_rows / 64>;

  RowSet going_right(const KeyTest& test, const RowSet* block) const;
  void number_leaves(std::size_t count);

  const KeyPlan& plan_;
  /// Where each column starts among a block's sets, and their number.
  std::vector<std::size_t> offsets_{0};
  /// For each block, column and key: the rows with that category, or with at least that key.
  std::vector<RowSet> by_key_;
  std::vector<RowSet> in_leaf_{max_leaves};
  /// A byte a row.
  std::array<std::uint64_t, block_rows / 8> numbers_{};
};

}  // namespace rt::learn::learners
