#include "learners/common/link.hpp"
#include "learners/common/parallel.hpp"
#include "learners/trees/sieve.hpp"
#include "learners/trees/walker.hpp"

#include <algorithm>

namespace rt::learn::learners {
namespace {

constexpr std::size_t block_rows = Sieve::block_rows;
static_assert(block_rows == LinkedTree::block_rows);

/// Each row's sums of the terms in its leaves.
class Sums {
 public:
  // With a stride that is a power of two, a row's sums would all compete for one set of the cache.
  Sums(std::size_t width, std::size_t rows) : stride_(rows / 16 * 16 + 24), sums_(width * stride_) {}

  void set_tree(const Tree& tree) {
    tree_ = &tree;
    only_output_ = tree.terms.empty() ? 0 : tree.terms[0].output;
    values_.clear();
    if (std::ranges::any_of(tree.terms, [&](const Tree::Term& term) { return term.output != only_output_; }))
      return;
    values_.resize(tree.splits.size() + 1);
    for (std::size_t leaf = 0; leaf < values_.size(); ++leaf) {
      for (const Tree::Term& term : tree.terms_of(leaf)) values_[leaf] += term.value;
    }
  }

  template <class Leaf>
  void add(const Leaf* leaves, std::size_t first, std::size_t count) {
    if (values_.empty()) {
      for (std::size_t i = 0; i < count; ++i) {
        for (const Tree::Term& term : tree_->terms_of(leaves[i])) {
          sums_[term.output * stride_ + first + i] += term.value;
        }
      }
      return;
    }
    double* const sums = &sums_[only_output_ * stride_ + first];
    const double* const values = values_.data();
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) sums[i] += values[leaves[i]];
  }

  double at(std::size_t row, std::size_t output) const { return sums_[output * stride_ + row]; }

 private:
  std::size_t stride_;
  std::vector<double> sums_;
  const Tree* tree_ = nullptr;
  /// If the tree adds to one output only: which, and each leaf's value.
  std::uint32_t only_output_ = 0;
  std::vector<double> values_;
};

Sums add_up(const TreeModel& model, const KeyPlan& plan, DatasetView data, Rows rows) {
  const std::vector<std::uint32_t> keys = plan.keys_of(data, rows);
  std::optional<Sieve> sieve;
  Walker walker(plan, keys, rows.size());
  Sums sums(model.finish.base.size(), rows.size());
  ModelReader reader = model.trees;
  Tree tree;
  for (std::size_t left = model.tree_count; left > 0; --left) {
    model.read(reader, tree);
    sums.set_tree(tree);
    // The sieve takes as long for one row as for a block of them.
    const bool walks = tree.splits.size() >= std::min(Sieve::max_leaves, rows.size());
    if (walks) walker.set_tree(tree);
    if (!walks && !sieve) sieve.emplace(plan, keys, rows.size());
    for (std::size_t first = 0; first < rows.size(); first += block_rows) {
      const std::size_t count = std::min(block_rows, rows.size() - first);
      if (walks) {
        sums.add(walker.leaves(first, count), first, count);
      } else {
        sums.add(sieve->leaves(tree, first), first, count);
      }
    }
  }
  reader.expect_end();
  return sums;
}

/// The trees are unpacked once for each piece, so pieces are as large as a bound on their memory allows.
std::size_t piece_rows(const TreeModel& model, const KeyPlan& plan) {
  constexpr std::size_t piece_bytes = 16 << 20;
  std::size_t row_bytes = model.finish.base.size() * sizeof(double);
  for (const KeyColumn& column : plan.columns) row_bytes += sizeof(std::uint32_t) + column.key_count() / 8;
  return std::clamp<std::size_t>(piece_bytes / row_bytes / block_rows, 1, 16) * block_rows;
}

}  // namespace

std::vector<double> predict_trees(const PredictRequest& request) {
  const TreeModel model(request);
  const KeyPlan plan(model.conditions);
  const Finish& finish = model.finish;
  const std::size_t outputs = request.data.outputs();
  std::vector<double> values(request.rows.size() * outputs);
  internal::in_pieces(request.rows.size(), piece_rows(model, plan), request.threads,
                      [&](std::size_t first, std::size_t count) {
                        const Sums sums =
                            add_up(model, plan, request.data, request.rows.subspan(first, count));
                        for (std::size_t row = 0; row < count; ++row) {
                          const std::span<double> prediction(&values[(first + row) * outputs], outputs);
                          for (std::size_t k = 0; k < finish.base.size(); ++k) {
                            prediction[k] = finish.base[k] + finish.scale * sums.at(row, k);
                          }
                          apply_link(finish.link, prediction);
                        }
                      });
  return values;
}

}  // namespace rt::learn::learners
