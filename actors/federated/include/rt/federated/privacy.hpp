/// How much privacy rounds of the Gaussian mechanism spend, by Rényi's measure.
#pragma once

#include <cstdint>
#include <vector>

namespace rt::federated {

enum class Sampling : uint8_t {
  /// So many clients, without replacement. Neighbouring populations differ in one client's data.
  fixed,
  /// Each client by its own coin. Neighbouring populations differ in whether one client is there.
  poisson,
};

class Accountant {
 public:
  /// `share` is the chance that a client is in a round. `noise` is the deviation, over the most that a
  /// neighbour can differ.
  Accountant(Sampling sampling, double share, double noise);

  double epsilon(int64_t rounds, double delta) const;

 private:
  /// An order, and one round's divergence at it.
  std::vector<std::pair<double, double>> costs_;
};

}  // namespace rt::federated
