#include "learners/trees/sieve.hpp"

#include <bit>

namespace rt::learn::learners {
namespace {

template <class Set>
void unite(Set& __restrict target, const Set& __restrict other) {
#pragma GCC unroll 16
  for (std::size_t word = 0; word < target.size(); ++word) target[word] |= other[word];
}

template <class Set>
void move_rows(const Set& __restrict chosen, Set& __restrict from, Set& __restrict to) {
#pragma GCC unroll 16
  for (std::size_t word = 0; word < from.size(); ++word) {
    to[word] = from[word] & chosen[word];
    from[word] &= ~chosen[word];
  }
}

/// Each bit of the index, as the lowest bit of a byte.
constexpr auto spread_bits = [] {
  std::array<std::uint64_t, 256> table{};
  for (std::uint64_t bits = 0; bits < table.size(); ++bits) {
    for (int bit = 0; bit < 8; ++bit) table[bits] |= (bits >> bit & 1) << 8 * bit;
  }
  return table;
}();

}  // namespace

Sieve::Sieve(const KeyPlan& plan, std::span<const std::uint32_t> keys, std::size_t rows) : plan_(plan) {
  for (const KeyColumn& column : plan.columns) offsets_.push_back(offsets_.back() + column.key_count());
  const std::size_t blocks = (rows + block_rows - 1) / block_rows;
  by_key_.resize(blocks * offsets_.back());
  for (std::size_t c = 0; c < plan.columns.size(); ++c) {
    for (std::size_t row = 0; row < rows; ++row) {
      RowSet& set = by_key_[row / block_rows * offsets_.back() + offsets_[c] + keys[c * rows + row]];
      set[row % block_rows / 64] |= std::uint64_t{1} << row % 64;
    }
    if (plan.columns[c].kind == KeyColumn::Kind::categories) continue;
    for (std::size_t block = 0; block < blocks; ++block) {
      RowSet* const sets = &by_key_[block * offsets_.back() + offsets_[c]];
      for (std::size_t key = plan.columns[c].key_count() - 1; key > 0; --key) unite(sets[key - 1], sets[key]);
    }
  }
}

Sieve::RowSet Sieve::going_right(const KeyTest& test, const RowSet* block) const {
  RowSet rows{};
  for (std::uint32_t key : test.members) unite(rows, block[offsets_[test.column] + key]);
  if (test.inverted) {
    for (std::uint64_t& word : rows) word = ~word;
  }
  return rows;
}

const std::uint8_t* Sieve::leaves(const Tree& tree, std::size_t first) {
  const RowSet* const block = by_key_.data() + first / block_rows * offsets_.back();
  in_leaf_[0].fill(~std::uint64_t{0});
  for (std::size_t k = 0; k < tree.splits.size(); ++k) {
    const KeyTest& test = plan_.tests[tree.splits[k].condition];
    RowSet& parent = in_leaf_[tree.splits[k].leaf];
    if (test.is_threshold()) {
      move_rows(block[offsets_[test.column] + test.first_right], parent, in_leaf_[k + 1]);
    } else {
      move_rows(going_right(test, block), parent, in_leaf_[k + 1]);
    }
  }
  number_leaves(tree.splits.size() + 1);
  return reinterpret_cast<const std::uint8_t*>(numbers_.data());
}

/// The rows in the upper half of the leaves have the highest bit of their number set. Merging that half into
/// the lower one leaves the same question for the next bit.
void Sieve::number_leaves(std::size_t count) {
  numbers_.fill(0);
  for (std::size_t half = std::bit_ceil(count) / 2; half > 0; count = half, half /= 2) {
    RowSet upper{};
    for (std::size_t leaf = half; leaf < count; ++leaf) {
      unite(upper, in_leaf_[leaf]);
      unite(in_leaf_[leaf - half], in_leaf_[leaf]);
    }
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(upper.data());
#pragma GCC unroll 8
    for (std::size_t i = 0; i < numbers_.size(); ++i) numbers_[i] = 2 * numbers_[i] + spread_bits[bytes[i]];
  }
}

}  // namespace rt::learn::learners
