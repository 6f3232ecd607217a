#include "learners/common/link.hpp"

#include <algorithm>
#include <cmath>

namespace rt::learn::learners {
namespace {

double logistic(double sum) { return 1 / (1 + std::exp(-sum)); }

void make_shares(std::span<double> row) {
  double total = 0;
  for (double& value : row) total += value = std::max(value, 0.0);
  for (double& value : row) value = total > 0 ? value / total : 1 / static_cast<double>(row.size());
}

}  // namespace

void apply_link(Link link, std::span<double> row) {
  if (link == Link::exponential) row[0] = std::exp(row[0]);
  if (link == Link::logistic) row[0] = logistic(row[0]);
  if (link == Link::each_logistic) std::transform(row.begin(), row.end(), row.begin(), logistic);
  if (link == Link::softmax) {
    const double highest = *std::max_element(row.begin(), row.end());
    for (double& value : row) value = std::exp(value - highest);
  }
  if (link >= Link::softmax) {
    make_shares(row);
  } else if (row.size() == 2) {
    row[1] = std::clamp(row[0], 0.0, 1.0);
    row[0] = 1 - row[1];
  }
}

}  // namespace rt::learn::learners
