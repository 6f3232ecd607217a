#include "messages.hpp"

#include <rt/learn/folds.hpp>

#include <utility>

namespace rt::learn {
namespace {

/// SplitMix64. The standard library's shuffle and distributions differ from one implementation to another.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  void shuffle(std::vector<std::uint32_t>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[next() % left]);
  }

 private:
  std::uint64_t state_;
};

/// The rows of each class, or all rows as one group.
std::vector<std::vector<std::uint32_t>> strata_of(DatasetView data) {
  const bool by_class = data.problem() != Problem::regression && !data.labels().empty();
  std::vector<std::vector<std::uint32_t>> strata(by_class ? data.outputs() : 1);
  for (std::uint32_t row = 0; row < data.rows(); ++row) {
    strata.at(by_class ? static_cast<std::size_t>(data.labels()[row]) : 0).push_back(row);
  }
  return strata;
}

void check(DatasetView data, const FoldOptions& options) {
  constexpr int max_repeats = 1000;
  if (options.folds < 2) {
    throw Error(cat({"bagging needs at least 2 folds, not ", std::to_string(options.folds)}));
  }
  if (options.repeats < 1 || options.repeats > max_repeats) {
    throw Error(cat({"repeats must be from 1 to ", std::to_string(max_repeats), ", not ",
                     std::to_string(options.repeats)}));
  }
  if (data.rows() < static_cast<std::size_t>(options.folds)) {
    throw Error(cat({"cannot make ", counted(options.folds, "fold"), " of ",
                     counted(data.rows(), "labelled row"), "; lower --folds or add rows"}));
  }
}

}  // namespace

std::vector<Fold> make_folds(DatasetView data, const FoldOptions& options) {
  check(data, options);
  Random random(options.seed);
  std::vector<std::vector<std::uint32_t>> strata = strata_of(data);
  std::vector<Fold> folds;
  std::vector<std::uint32_t> fold_of_row(data.rows());
  for (int repeat = 1; repeat <= options.repeats; ++repeat) {
    // Dealing carries on from one class to the next, so the folds' sizes differ by one at most.
    std::uint32_t dealt = 0;
    for (std::vector<std::uint32_t>& stratum : strata) {
      random.shuffle(stratum);
      for (std::uint32_t row : stratum) fold_of_row[row] = dealt++ % options.folds;
    }
    const std::size_t first = folds.size();
    for (int fold = 1; fold <= options.folds; ++fold) {
      folds.push_back(
          {.name = cat({"S", std::to_string(repeat), "F", std::to_string(fold)}), .seed = random.next()});
    }
    for (std::uint32_t row = 0; row < data.rows(); ++row)
      folds[first + fold_of_row[row]].held_out.push_back(row);
  }
  return folds;
}

}  // namespace rt::learn
