/// Clients' updates on their way to the server: their encoding, and sums that no order of adding changes.
#pragma once

#include <rt/federated/settings.hpp>

#include "chance.hpp"

namespace rt::federated {

/// Shortens it to `length`, if it is longer.
void clip(std::span<float> update, double length);

/// For each layer: the least and the greatest value, then with sparsity a bit for each value that says
/// whether it is sent, and then the values as levels between the two. They are rounded up or down at random,
/// so that the mean is right.
std::string encode(std::span<const float> update, std::span<const int64_t> layers, const Quantisation& how,
                   Chance chance);
std::vector<float> decode(std::string_view bytes, std::span<const int64_t> layers, const Quantisation& how);

/// How updates are added. All processes of a run have the same.
struct Arithmetic {
  std::vector<int64_t> layers;
  Quantisation quantisation;
  /// Above 0, a decoded update is clipped again, since rounding may have lengthened it.
  double clip = 0;
  /// No more updates than this go into one sum.
  int64_t most_terms = 1;

  size_t size() const;
  /// Whether it is finite, and small enough that no sum overflows.
  bool can_add(std::span<const float> update, double weight) const;
};

/// A weighted sum of updates. It keeps encoded ones as they are for as long as that takes fewer bytes.
struct Sum {
  struct Encoded {
    std::string bytes;
    double weight = 0;
  };
  std::vector<int64_t> totals{};
  std::vector<Encoded> encoded{};
  int64_t total_weight = 0;

  void add(std::span<const float> update, double weight);
  void add(Encoded update, const Arithmetic& arithmetic);
  void add(Sum other, const Arithmetic& arithmetic);

  size_t bytes() const;
  /// The sum of the weighted updates, and after it that of the weights.
  std::vector<double> finish(const Arithmetic& arithmetic) &&;

 private:
  void settle(const Arithmetic& arithmetic);
};

}  // namespace rt::federated
