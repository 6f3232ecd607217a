/// Which worker gets which rows.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace rt::boosting {

/// A part, as far as dealing cares.
struct Pile {
  std::string node;
  size_t rows = 0;
};

/// Consecutive rows of one pile.
struct Cut {
  size_t pile = 0;
  size_t first = 0;
  size_t count = 0;

  bool operator==(const Cut&) const = default;
};

/// The cuts of each worker, of which `workers` has the nodes. Those of a node share its rows evenly. Rows go
/// to another node only from one that has no worker, or to a worker with under half the mean. So every worker
/// gets a row, unless there are fewer rows than workers.
std::vector<std::vector<Cut>> deal(std::span<const Pile> piles, std::span<const std::string> workers);

}  // namespace rt::boosting
