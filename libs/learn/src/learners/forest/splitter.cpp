#include "learners/forest/splitter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace rt::learn::learners {
namespace {

constexpr std::uint32_t no_slot = UINT32_MAX;
constexpr std::size_t tabled_weights = 1 << 16;
/// Keeps rounding from leaving a side with no weight to divide by.
constexpr double least_weight = 1e-12;

}  // namespace

Splitter::Splitter(const BinnedData& data, const SplitRules& rules)
    : data_(data),
      rules_(rules),
      order_(data.features.size()),
      totals_(std::max<std::size_t>(data.classes, 2)),
      slot_of_class_(data.classes),
      slot_of_sample_(data.targets.size()),
      sums_(BinnedFeature::max_bins * totals_.size()),
      left_(totals_.size()) {
  if (rules.criterion != Criterion::entropy || !data.weights.empty()) return;
  x_log_x_.resize(std::min(tabled_weights, data.targets.size() + 1));
  for (std::uint32_t x = 1; x < x_log_x_.size(); ++x) x_log_x_[x] = x * std::log(x);
}

void Splitter::reset() { std::iota(order_.begin(), order_.end(), 0); }

/// Says whether the targets differ.
bool Splitter::total_up(std::span<const Sample> samples) {
  std::fill(totals_.begin(), totals_.end(), 0);
  total_rows_ = samples.size();
  if (data_.classes > 2) {
    std::fill(slot_of_class_.begin(), slot_of_class_.end(), no_slot);
    width_ = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      std::uint32_t& slot = slot_of_class_[static_cast<std::uint32_t>(samples[i].target)];
      if (slot == no_slot) slot = width_++;
      totals_[slot_of_sample_[i] = slot] += samples[i].weight;
    }
    total_weight_ = std::accumulate(totals_.begin(), totals_.begin() + width_, 0.0);
    return width_ > 1;
  }
  double weight = 0;
  double sum = 0;
  bool differ = false;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    weight += samples[i].weight;
    sum += static_cast<double>(samples[i].weight) * samples[i].target;
    differ |= samples[i].target != samples[0].target;
    slot_of_sample_[i] = static_cast<std::uint32_t>(samples[i].target > 0);
  }
  width_ = 2;
  total_weight_ = weight;
  totals_[0] = data_.classes == 0 ? weight : weight - sum;
  totals_[1] = sum;
  return differ;
}

void Splitter::count(std::span<const Sample> samples, const BinnedFeature& feature) {
  const std::uint16_t* const bins = feature.bins.data();
  const std::uint32_t* const slots = slot_of_sample_.data();
  double* const sums = sums_.data();
  const std::size_t width = width_;
  std::array<std::uint64_t, BinnedFeature::max_bins / 64> is_filled{};
  // Noting which bins fill is a third of the work, and a large node fills most of them anyway.
  const bool looks_at_all_bins = samples.size() > feature.centres.size();
  const auto tally = [&](auto add) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const std::size_t bin = bins[samples[i].row];
      if (!looks_at_all_bins) is_filled[bin / 64] |= std::uint64_t{1} << bin % 64;
      ++rows_[bin];
      add(sums + bin * width, i);
    }
  };
  if (data_.classes > 0) {
    tally([&](double* cell, std::size_t i) { cell[slots[i]] += samples[i].weight; });
  } else {
    tally([&](double* cell, std::size_t i) {
      const double weight = samples[i].weight;
      cell[0] += weight;
      cell[1] += weight * samples[i].target;
    });
  }
  for (std::size_t bin = 0; looks_at_all_bins && bin <= feature.centres.size(); ++bin) {
    is_filled[bin / 64] |= static_cast<std::uint64_t>(rows_[bin] > 0) << bin % 64;
  }
  filled_.clear();
  for (std::size_t word = 0; word <= feature.centres.size() / 64; ++word) {
    for (std::uint64_t bits = is_filled[word]; bits != 0; bits &= bits - 1) {
      filled_.push_back(64 * word + std::countr_zero(bits));
    }
  }
}

void Splitter::clear_counts() {
  for (std::uint16_t bin : filled_) rows_[bin] = 0;
  for (std::size_t slot = 0; slot < width_; ++slot) {
    for (std::uint16_t bin : filled_) sums_[bin * width_ + slot] = 0;
  }
}

double Splitter::x_log_x(double weight) const {
  const auto whole = static_cast<std::size_t>(static_cast<std::int64_t>(weight));
  if (whole < x_log_x_.size()) return x_log_x_[whole];
  return weight > least_weight ? weight * std::log(weight) : 0;
}

/// Differs from the impurity of the two sides, negated, by what is the same for every cut of the node.
template <Criterion criterion>
double Splitter::merit_of(const double* left) const {
  double left_weight = 0;
  double left_merit = 0;
  double right_merit = 0;
  constexpr std::size_t first = criterion == Criterion::squared_error ? 1 : 0;
  for (std::size_t slot = first; slot < width_; ++slot) {
    const double right = totals_[slot] - left[slot];
    left_weight += left[slot - first];
    left_merit += criterion == Criterion::entropy ? x_log_x(left[slot]) : left[slot] * left[slot];
    right_merit += criterion == Criterion::entropy ? x_log_x(right) : right * right;
  }
  const double right_weight = total_weight_ - left_weight;
  if (criterion == Criterion::entropy)
    return left_merit + right_merit - x_log_x(left_weight) - x_log_x(right_weight);
  return left_merit / std::max(left_weight, least_weight) +
         right_merit / std::max(right_weight, least_weight);
}

double Splitter::merit_of_whole() const {
  if (rules_.criterion == Criterion::gini) return merit_of<Criterion::gini>(totals_.data());
  if (rules_.criterion == Criterion::entropy) return merit_of<Criterion::entropy>(totals_.data());
  return merit_of<Criterion::squared_error>(totals_.data());
}

/// Tries every gap, or only the one that `value` falls in.
template <Criterion criterion>
void Splitter::scan_by(std::uint32_t feature, bool missing_goes_right, std::optional<double> value) {
  const bool has_missing = filled_[0] == BinnedFeature::missing;
  double* const left = left_.data();
  std::fill_n(left, width_, 0);
  std::uint32_t left_rows = 0;
  for (std::size_t i = missing_goes_right ? 1 : 0; i + 1 < filled_.size(); ++i) {
    const std::uint16_t bin = filled_[i];
    for (std::size_t slot = 0; slot < width_; ++slot) left[slot] += sums_[bin * width_ + slot];
    left_rows += rows_[bin];
    if (value && i + 2 < filled_.size() && data_.features[feature].centre(filled_[i + 1]) <= *value) continue;
    if (std::min(left_rows, total_rows_ - left_rows) >= rules_.least_leaf_rows) {
      const double merit = merit_of<criterion>(left);
      if (!best_ || merit > best_->merit) {
        // A missing value that training never met follows the majority.
        const bool right = has_missing ? missing_goes_right : 2 * left_rows < total_rows_;
        best_ = {merit, feature, bin, filled_[i + 1], right, value};
      }
    }
    if (value) break;
  }
}

void Splitter::scan(std::uint32_t feature, bool missing_goes_right, std::optional<double> value) {
  switch (rules_.criterion) {
    case Criterion::gini: return scan_by<Criterion::gini>(feature, missing_goes_right, value);
    case Criterion::entropy: return scan_by<Criterion::entropy>(feature, missing_goes_right, value);
    case Criterion::squared_error:
      return scan_by<Criterion::squared_error>(feature, missing_goes_right, value);
  }
}

void Splitter::try_feature(std::uint32_t feature, Random& random) {
  const bool has_missing = filled_[0] == BinnedFeature::missing;
  const bool missing_has_choice = has_missing && filled_.size() > 2;
  if (!rules_.cuts_at_random) {
    scan(feature, false, {});
    if (missing_has_choice) scan(feature, true, {});
    return;
  }
  const double low = data_.features[feature].centre(filled_[has_missing ? 1 : 0]);
  const double high = data_.features[feature].centre(filled_.back());
  const double value = low + random.fraction() * (high - low);
  scan(feature, missing_has_choice && random.next() % 2 == 0, value);
}

std::optional<Candidate> Splitter::find(std::span<const Sample> samples, std::uint64_t& constant,
                                        Random& random) {
  if (samples.size() < 2 * rules_.least_leaf_rows || !total_up(samples)) return {};
  best_.reset();
  // As in scikit-learn, a constant feature uses up a try, but the search goes on until one varies.
  bool one_varied = false;
  for (std::size_t tried = 0; tried < order_.size() && (tried < rules_.features_tried || !one_varied);
       ++tried) {
    std::swap(order_[tried], order_[tried + random.below(order_.size() - tried)]);
    const std::uint32_t feature = order_[tried];
    const std::uint64_t bit = feature < 64 ? std::uint64_t{1} << feature : 0;
    if ((constant & bit) != 0) continue;
    count(samples, data_.features[feature]);
    if (filled_.size() > 1) {
      one_varied = true;
      try_feature(feature, random);
    } else {
      constant |= bit;
    }
    clear_counts();
  }
  if (!best_) return {};
  Candidate candidate{{best_->feature, 0, best_->missing_goes_right}, best_->merit - merit_of_whole()};
  if (best_->low == BinnedFeature::missing) return candidate;
  const BinnedFeature& feature = data_.features[best_->feature];
  const double middle = std::midpoint<double>(feature.centre(best_->low), feature.centre(best_->high));
  candidate.cut.last_left = feature.last_under(best_->value.value_or(middle), best_->low, best_->high);
  return candidate;
}

}  // namespace rt::learn::learners
