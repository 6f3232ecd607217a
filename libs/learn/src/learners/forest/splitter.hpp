// Finds where to split one node of a forest's tree.
#pragma once

#include "learn/random.hpp"
#include "learners/forest/binned.hpp"

#include <array>

namespace rt::learn::learners {

enum class Criterion : std::uint8_t { gini, entropy, squared_error };

struct SplitRules {
  Criterion criterion = Criterion::gini;
  /// Extremely randomised trees try one random cut of a feature, and random forests try all.
  bool cuts_at_random = false;
  std::size_t features_tried = 1;
  std::uint32_t least_leaf_rows = 1;
};

/// A row that was drawn for a tree.
struct Sample {
  std::uint32_t row = 0;
  /// Its weight times how often it was drawn.
  float weight = 0;
  float target = 0;
};

struct Candidate {
  Cut cut;
  /// The fall in impurity, times the node's weight.
  double gain = 0;
};

class Splitter {
 public:
  Splitter(const BinnedData& data, const SplitRules& rules);

  /// Forgets the last tree, so that a tree depends on its seed alone.
  void reset();

  /// Nothing if the node is pure or cannot be split. `constant` has a bit for each of the first 64 features
  /// that is known not to vary in the node, and gains those that are found not to.
  std::optional<Candidate> find(std::span<const Sample> samples, std::uint64_t& constant, Random& random);

 private:
  /// A cut somewhere between two bins that have rows, with none between them.
  struct Gap {
    double merit = 0;
    std::uint32_t feature = 0;
    std::uint16_t low = 0;
    std::uint16_t high = 0;
    bool missing_goes_right = false;
    /// Where a random cut fell.
    std::optional<double> value{};
  };

  bool total_up(std::span<const Sample> samples);
  void count(std::span<const Sample> samples, const BinnedFeature& feature);
  void clear_counts();
  void try_feature(std::uint32_t feature, Random& random);
  void scan(std::uint32_t feature, bool missing_goes_right, std::optional<double> value);
  template <Criterion criterion>
  void scan_by(std::uint32_t feature, bool missing_goes_right, std::optional<double> value);
  template <Criterion criterion>
  double merit_of(const double* left) const;
  double merit_of_whole() const;
  double x_log_x(double weight) const;

  const BinnedData& data_;
  SplitRules rules_;
  std::vector<std::uint32_t> order_;
  /// x log x of the first whole numbers, which are all the weights there are when rows have none.
  std::vector<double> x_log_x_;

  /// Two sums describe rows of a regression, their weight and weighted targets, and otherwise one for each
  /// class that the node has. Deep in a tree those are few, however many the label has.
  std::size_t width_ = 0;
  std::vector<double> totals_;
  double total_weight_ = 0;
  std::uint32_t total_rows_ = 0;
  std::vector<std::uint32_t> slot_of_class_;
  std::vector<std::uint32_t> slot_of_sample_;

  /// Of the feature being tried. Between features they are all 0.
  std::vector<double> sums_;
  std::array<std::uint32_t, BinnedFeature::max_bins> rows_{};
  /// The bins that have rows, ascending.
  std::vector<std::uint16_t> filled_;
  std::vector<double> left_;
  std::optional<Gap> best_;
};

}  // namespace rt::learn::learners
