#include "learners/forest/grower.hpp"

#include <algorithm>

namespace rt::learn::learners {

Grower::Grower(const BinnedData& data, const TreeRules& rules)
    : data_(data), rules_(rules), splitter_(data, rules.split), class_weights_(data.classes) {}

void Grower::draw(Random& random) {
  const std::uint32_t rows = data_.targets.size();
  draws_.assign(rows, 0);
  for (std::uint32_t i = 0; i < rows; ++i) ++draws_[random.below(rows)];
  samples_.resize(rows);
  grown_.out_of_bag.resize(rows);
  std::uint32_t drawn = 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const float weight = static_cast<float>(draws_[row]) * (data_.weights.empty() ? 1 : data_.weights[row]);
    samples_[drawn] = {row, weight, data_.targets[row]};
    grown_.out_of_bag[row - drawn] = row;
    drawn += static_cast<std::uint32_t>(draws_[row] > 0);
  }
  samples_.resize(drawn);
  moved_.resize(drawn);
  grown_.out_of_bag.resize(rules_.predicts_out_of_bag ? rows - drawn : 0);
}

void Grower::consider(std::uint32_t leaf, Random& random) {
  Leaf& node = leaves_[leaf];
  if (node.depth >= rules_.max_depth) return;
  const std::optional<Candidate> candidate = splitter_.find(samples_of(node), node.constant_features, random);
  if (!candidate) return;
  node.best = candidate->cut;
  open_.emplace_back(candidate->gain, leaf);
  if (is_limited_) std::push_heap(open_.begin(), open_.end());
}

void Grower::split(std::uint32_t leaf) {
  Leaf& node = leaves_[leaf];
  const Cut cut = node.best;
  const std::uint16_t* const bins = data_.features[cut.feature].bins.data();
  const std::span<Sample> samples = samples_of(node);
  Sample* const moved = moved_.data();
  // Writing each sample to both sides saves a branch that would be mispredicted half of the time.
  std::uint32_t right = 0;
  for (std::uint32_t i = 0; i < samples.size(); ++i) {
    const Sample sample = samples[i];
    samples[i - right] = moved[right] = sample;
    right += static_cast<std::uint32_t>(cut.goes_right(bins[sample.row]));
  }
  std::copy_n(moved, right, samples.end() - right);
  node.size -= right;
  ++node.depth;
  leaves_.push_back({node.first + node.size, right, node.depth, node.constant_features});
  grown_.tree.splits.push_back({.leaf = leaf});
  grown_.cuts.push_back(cut);
}

/// The mean target, which of two classes is the share of the second, or else the share of each class.
void Grower::add_terms(const Leaf& leaf) {
  std::vector<Tree::Term>& terms = grown_.tree.terms;
  double weight = 0;
  double sum = 0;
  for (const Sample& sample : samples_of(leaf)) {
    weight += sample.weight;
    sum += static_cast<double>(sample.weight) * sample.target;
    if (data_.classes > 2) class_weights_[static_cast<std::uint32_t>(sample.target)] += sample.weight;
  }
  if (data_.classes <= 2) {
    if (sum != 0) terms.push_back({0, static_cast<float>(sum / weight)});
    return;
  }
  for (const Sample& sample : samples_of(leaf)) {
    const auto label = static_cast<std::uint32_t>(sample.target);
    if (class_weights_[label] > 0)
      terms.push_back({label, static_cast<float>(class_weights_[label] / weight)});
    class_weights_[label] = 0;
  }
}

void Grower::place_out_of_bag() {
  const std::size_t count = grown_.out_of_bag.size();
  grown_.leaves.assign(count, 0);
  if (grown_.cuts.empty() || count == 0) return;
  links_.link(grown_.tree.splits);
  const Cut* const cuts = grown_.cuts.data();
  const BinnedFeature* const features = data_.features.data();
  for (std::size_t first = 0; first < count; first += LinkedTree::block_rows) {
    const std::uint32_t* const rows = &grown_.out_of_bag[first];
    links_.walk(std::min(LinkedTree::block_rows, count - first), &grown_.leaves[first],
                [=](std::uint32_t split, std::uint32_t i) {
                  return cuts[split].goes_right(features[cuts[split].feature].bins[rows[i]]);
                });
  }
}

void Grower::grow(std::uint64_t seed) {
  Random random(seed);
  splitter_.reset();
  draw(random);
  grown_.tree.clear();
  grown_.cuts.clear();
  open_.clear();
  leaves_.assign(1, {.size = static_cast<std::uint32_t>(samples_.size())});
  is_limited_ = samples_.size() > rules_.max_leaves;
  consider(0, random);
  while (!open_.empty() && leaves_.size() < rules_.max_leaves) {
    if (is_limited_) std::pop_heap(open_.begin(), open_.end());
    const std::uint32_t leaf = open_.back().second;
    open_.pop_back();
    split(leaf);
    consider(leaf, random);
    consider(leaves_.size() - 1, random);
  }
  for (const Leaf& leaf : leaves_) {
    add_terms(leaf);
    grown_.tree.end_leaf();
  }
  place_out_of_bag();
}

}  // namespace rt::learn::learners
