#include "learn/random.hpp"
#include "messages.hpp"

#include <rt/learn/folds.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace rt::learn {
namespace {

using Strata = std::vector<std::vector<std::uint32_t>>;

/// The rows of each class, or all rows as one stratum.
Strata strata_of(DatasetView data) {
  const bool by_class = data.problem() != Problem::regression && !data.labels().empty();
  Strata strata(by_class ? data.outputs() : 1);
  for (std::uint32_t row = 0; row < data.rows(); ++row) {
    strata.at(by_class ? static_cast<std::size_t>(data.labels()[row]) : 0).push_back(row);
  }
  return strata;
}

/// Dealing carries on from one class to the next, so the folds' sizes differ by one at most.
void deal_rows(Strata& strata, int folds, Random& random, std::vector<std::uint32_t>& fold_of_row) {
  std::uint32_t dealt = 0;
  for (std::vector<std::uint32_t>& stratum : strata) {
    random.shuffle(stratum);
    for (std::uint32_t row : stratum) fold_of_row[row] = dealt++ % folds;
  }
}

struct Group {
  /// How many of its rows are in each stratum.
  std::map<std::size_t, double> counts;
  std::uint64_t rows = 0;
  std::uint64_t rank = 0;
  std::uint32_t fold = 0;
};

/// Large groups go first, each to the fold that has least of its classes. Their sizes are blurred, or else
/// every repeat would split groups of unequal sizes the same way.
void deal_groups(DatasetView data, const Strata& strata, int folds, Random& random,
                 std::vector<std::uint32_t>& fold_of_row) {
  std::vector<Group> groups(data.group_count());
  for (std::size_t stratum = 0; stratum < strata.size(); ++stratum) {
    for (std::uint32_t row : strata[stratum]) {
      ++groups[data.groups()[row]].counts[stratum];
      ++groups[data.groups()[row]].rows;
    }
  }
  std::vector<Group*> order;
  for (Group& group : groups) {
    constexpr std::uint64_t blur = 1 << 24;
    group.rank = group.rows * (blur + random.next() % blur);
    if (group.rows > 0) order.push_back(&group);
  }
  if (order.size() < static_cast<std::size_t>(folds)) {
    throw Error(cat({"cannot make ", counted(folds, "fold"), " of ", counted(order.size(), "group"),
                     "; lower --folds, or group by a column with more values"}));
  }
  std::stable_sort(order.begin(), order.end(), [](Group* a, Group* b) { return a->rank > b->rank; });
  std::vector<std::vector<double>> shares(folds, std::vector<double>(strata.size()));
  std::vector<std::uint64_t> sizes(folds);
  const auto share = [&](const auto& count) {
    return count.second / static_cast<double>(strata[count.first].size());
  };
  for (Group* group : order) {
    std::vector<std::pair<double, std::uint64_t>> crowding(folds);
    for (int fold = 0; fold < folds; ++fold) {
      for (const auto& count : group->counts)
        crowding[fold].first += share(count) * shares[fold][count.first];
      crowding[fold].second = sizes[fold];
    }
    group->fold = std::min_element(crowding.begin(), crowding.end()) - crowding.begin();
    for (const auto& count : group->counts) shares[group->fold][count.first] += share(count);
    sizes[group->fold] += group->rows;
  }
  for (std::size_t row = 0; row < data.rows(); ++row) fold_of_row[row] = groups[data.groups()[row]].fold;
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

bool goes_before(const std::string& name, const std::string& other) {
  return name.size() != other.size() ? name.size() < other.size() : name < other;
}

std::vector<Fold> make_folds(DatasetView data, const FoldOptions& options) {
  check(data, options);
  Random random(options.seed);
  Strata strata = strata_of(data);
  std::vector<Fold> folds;
  std::vector<std::uint32_t> fold_of_row(data.rows());
  for (int repeat = 1; repeat <= options.repeats; ++repeat) {
    if (data.groups().empty()) {
      deal_rows(strata, options.folds, random, fold_of_row);
    } else {
      deal_groups(data, strata, options.folds, random, fold_of_row);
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
