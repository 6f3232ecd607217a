#include "learners/trees/walker.hpp"

#include <algorithm>

namespace rt::learn::learners {

void LinkedTree::link(std::span<const Tree::Split> splits) {
  next_.resize(2 * splits.size());
  referrer_.resize(splits.size() + 1);
  for (std::uint32_t k = 0; k < splits.size(); ++k) {
    const std::uint32_t leaf = splits[k].leaf;
    if (k > 0) next_[referrer_[leaf]] = k + split_bit;
    next_[referrer_[leaf] = 2 * k] = leaf;
    next_[referrer_[k + 1] = 2 * k + 1] = k + 1;
  }
}

void Walker::set_tree(const Tree& tree) {
  links_.link(tree.splits);
  steps_.clear();
  for (const Tree::Split& split : tree.splits) {
    const KeyTest& test = plan_.tests[split.condition];
    steps_.push_back({&keys_[test.column * rows_], test.first_right, split.condition});
  }
}

const std::uint32_t* Walker::leaves(std::size_t first, std::size_t count) {
  links_.walk(count, leaves_.data(),
              [this, first, steps = steps_.data()](std::uint32_t split, std::uint32_t i) {
                const Step& step = steps[split];
                const std::uint32_t key = step.keys[first + i];
                if (step.first_right > 0) [[likely]] {
                  return key >= step.first_right;
                }
                const KeyTest& test = plan_.tests[step.condition];
                return std::binary_search(test.members.begin(), test.members.end(), key) != test.inverted;
              });
  return leaves_.data();
}

}  // namespace rt::learn::learners
