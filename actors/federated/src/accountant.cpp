// The bounds are from Mironov, Talwar and Zhang (2019) for Poisson sampling, and from Wang, Balle and
// Kasiviswanathan (2019), theorem 27, for sampling without replacement. Both need moments of the ratio L of
// two normal densities that are 1 / noise apart. Those are integrated here, since their series cancel.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <rt/federated/privacy.hpp>

namespace rt::federated {
namespace {

/// Past this order the simpler of the theorem's two bounds is used.
constexpr int most_exact_order = 256;

double log_add(double one, double other) {
  const double high = std::max(one, other);
  return std::isinf(high) ? high : high + std::log1p(std::exp(-std::abs(one - other)));
}

double log_choose(int all, int some) {
  return std::lgamma(all + 1) - std::lgamma(some + 1) - std::lgamma(all - some + 1);
}

/// The logarithm of the mean of base^order, where `log_base` takes log L.
template <class LogBase>
double log_moment(double order, double noise, const LogBase& log_base) {
  constexpr double tail = 12;
  // The mass lies around 0, and around where a high power of L outweighs the density.
  const double reach = tail + std::sqrt(order);
  const double far = order / noise;
  const double step = std::min(0.1, noise / 2);
  double sum = -HUGE_VAL;
  const auto add_between = [&](double low, double high) {
    for (auto i = static_cast<int64_t>(std::ceil(low / step)); static_cast<double>(i) * step < high; ++i) {
      const double x = static_cast<double>(i) * step;
      sum = log_add(sum, order * log_base(x / noise - 0.5 / (noise * noise)) - x * x / 2);
    }
  };
  add_between(-reach, reach);
  add_between(std::max(reach, far - reach), far + reach);
  return sum + std::log(step / std::sqrt(2 * std::numbers::pi));
}

/// The logarithm of the bound on the moment of a whole order.
double without_replacement(int order, double share, double noise, const std::vector<double>& even_moments) {
  double sum = 0;
  for (int j = 2; j <= order; ++j) {
    double term = std::log(2) + j * (j - 1) / (2 * noise * noise);
    if (j == 2 || order <= most_exact_order)
      term = std::min(term, std::log(4) + (even_moments[j / 2] + even_moments[(j + 1) / 2]) / 2);
    sum = log_add(sum, term + j * std::log(share) + log_choose(order, j));
  }
  return sum;
}

}  // namespace

Accountant::Accountant(Sampling sampling, double share, double noise) {
  // Those of dp-accounting, so that a user who checks with it gets the same figure.
  std::vector<double> orders;
  for (int tenths = 11; tenths < 110; ++tenths) orders.push_back(tenths / 10.0);
  for (int order = 11; order <= 1024; order = order < 63 ? order + 1 : std::max(128, order * 2))
    orders.push_back(order);
  // With less noise than this, sampling is no help worth the integrals.
  const bool is_amplified = share < 1 && noise >= 0.02;
  std::vector<double> even_moments;
  for (int half = 0; half <= most_exact_order / 2 && is_amplified && sampling == Sampling::fixed; ++half) {
    const auto log_distance = [](double log_ratio) {
      return log_ratio > 30 ? log_ratio : std::log(std::abs(std::expm1(log_ratio)));
    };
    even_moments.push_back(half == 0 ? 0 : log_moment(2 * half, noise, log_distance));
  }
  for (const double order : orders) {
    double moment = order * (order - 1) / (2 * noise * noise);
    if (is_amplified && sampling == Sampling::poisson) {
      moment = log_moment(order, noise, [&](double log_ratio) {
        return log_add(std::log1p(-share), std::log(share) + log_ratio);
      });
    } else if (is_amplified) {
      // The logarithm of a moment is convex in its order.
      moment = std::lerp(without_replacement(static_cast<int>(order), share, noise, even_moments),
                         without_replacement(static_cast<int>(std::ceil(order)), share, noise, even_moments),
                         order - std::floor(order));
    }
    costs_.emplace_back(order, std::max(0.0, moment / (order - 1)));
  }
}

double Accountant::epsilon(int64_t rounds, double delta) const {
  if (rounds == 0) return 0;
  double least = HUGE_VAL;
  // Canonne, Kamath and Steinke (2020), proposition 12.
  for (const auto& [order, cost] : costs_)
    least = std::min(least, static_cast<double>(rounds) * cost + std::log1p(-1 / order) -
                                std::log(delta * order) / (order - 1));
  return std::max(0.0, least);
}

}  // namespace rt::federated
