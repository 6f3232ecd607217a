#include "learners/trees/tree.hpp"

#include <algorithm>
#include <bit>

namespace rt::learn::learners {
namespace {

using Test = Condition::Test;

/// Floats hold whole numbers exactly up to here.
constexpr std::uint32_t category_limit = 1 << 24;

void write_condition(ModelWriter& writer, const Condition& condition) {
  writer.whole(condition.feature);
  writer.whole(static_cast<std::uint64_t>(condition.test));
  writer.whole(condition.missing_goes_right ? 1 : 0);
  if (condition.test == Test::above) return writer.real(condition.threshold);
  writer.whole(condition.categories.size());
  for (std::uint32_t category : condition.categories) writer.whole(category);
}

Condition read_condition(ModelReader& reader, std::size_t features) {
  Condition condition{.feature = reader.below(features),
                      .test = static_cast<Test>(reader.below(static_cast<int>(Test::not_among) + 1)),
                      .missing_goes_right = reader.below(2) == 1};
  if (condition.test == Test::above) {
    condition.threshold = reader.real<float>();
  } else {
    condition.categories.resize(reader.count());
    for (std::uint32_t& category : condition.categories) category = reader.below(category_limit);
  }
  return condition;
}

/// Most leaves of a forest are one vote for one class, which takes an odd number. An even one counts terms.
void write_leaf(ModelWriter& writer, std::span<const Tree::Term> terms) {
  if (terms.size() == 1 && terms[0].value == 1) return writer.whole(2 * terms[0].output + 1);
  writer.whole(2 * terms.size());
  for (const Tree::Term& term : terms) {
    writer.whole(term.output);
    writer.real(term.value);
  }
}

void read_leaf(ModelReader& reader, std::size_t sums, Tree& tree) {
  const std::uint32_t code = reader.below(2 * sums + 1);
  if (code % 2 == 1) {
    tree.terms.push_back({code / 2, 1});
  } else {
    for (std::uint32_t term = 0; term < code / 2; ++term) {
      tree.terms.push_back({reader.below(sums), reader.real<float>()});
    }
  }
  tree.end_leaf();
}

}  // namespace

std::uint32_t TreeWriter::intern(const Condition& condition) {
  const auto fresh = static_cast<std::uint32_t>(thresholds_.size() + sets_.size());
  const std::uint64_t key = (2 * std::uint64_t{condition.feature} + (condition.missing_goes_right ? 1 : 0))
                                << 32 |
                            std::bit_cast<std::uint32_t>(condition.threshold);
  const std::uint32_t index = condition.test == Test::above
                                  ? thresholds_.try_emplace(key, fresh).first->second
                                  : sets_.try_emplace(condition, fresh).first->second;
  if (index == fresh) write_condition(conditions_, condition);
  return index;
}

void TreeWriter::add(const Tree& tree) {
  ++tree_count_;
  trees_.whole(tree.splits.size());
  for (const Tree::Split& split : tree.splits) {
    trees_.whole(split.leaf);
    trees_.whole(split.condition);
  }
  for (std::size_t leaf = 0; leaf <= tree.splits.size(); ++leaf) write_leaf(trees_, tree.terms_of(leaf));
}

std::vector<std::byte> TreeWriter::finish(DatasetView data, const Finish& finish) const {
  ModelWriter writer(ModelKind::trees, data);
  writer.whole(static_cast<std::uint64_t>(finish.link));
  for (double base : finish.base) writer.real(base);
  writer.real(finish.scale);
  writer.whole(thresholds_.size() + sets_.size());
  writer.append(conditions_);
  writer.whole(tree_count_);
  writer.append(trees_);
  return std::move(writer).finish();
}

TreeModel::TreeModel(const PredictRequest& request) : trees(ModelKind::trees, request) {
  finish.link = static_cast<Link>(trees.below(static_cast<int>(Link::each_logistic) + 1));
  const bool has_one_sum = finish.link < Link::softmax;
  ModelReader::require(!has_one_sum || request.data.outputs() <= 2);
  finish.base.resize(has_one_sum ? 1 : request.data.outputs());
  for (double& base : finish.base) base = trees.real<double>();
  finish.scale = trees.real<double>();
  for (std::uint32_t left = trees.count(); left > 0; --left) {
    conditions.push_back(read_condition(trees, request.data.features()));
  }
  tree_count = trees.count();
}

void TreeModel::read(ModelReader& reader, Tree& tree) const {
  tree.clear();
  tree.splits.resize(reader.count());
  for (std::size_t k = 0; k < tree.splits.size(); ++k) {
    tree.splits[k] = {reader.below(k + 1), reader.below(conditions.size())};
  }
  for (std::size_t leaf = 0; leaf <= tree.splits.size(); ++leaf) read_leaf(reader, finish.base.size(), tree);
}

}  // namespace rt::learn::learners
