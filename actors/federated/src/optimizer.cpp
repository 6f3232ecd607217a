// As PyTorch has SGD, Adam, AdamW and Adamax; Yogi is from Zaheer et al. (2018), and LAMB from You et al.
// (2020).
#include "optimizer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rt::federated {
namespace {

using Kind = Optimizer::Kind;

/// What to subtract from one weight, before the rate.
class Direction {
 public:
  Direction(const Optimizer& optimizer, int64_t steps)
      : how_(optimizer),
        first_bias_(1 - std::pow(optimizer.beta1, steps)),
        second_bias_(1 - std::pow(optimizer.beta2, steps)) {}

  double operator()(double weight, double slope, float& first, float& second) const {
    const bool decays_apart = how_.kind == Kind::adamw || how_.kind == Kind::lamb;
    if (!decays_apart) slope += how_.weight_decay * weight;
    if (how_.kind == Kind::sgd) return first = static_cast<float>(how_.momentum * first + slope);
    first = static_cast<float>(how_.beta1 * first + (1 - how_.beta1) * slope);
    const double square = slope * slope;
    if (how_.kind == Kind::adamax) {
      second = static_cast<float>(std::max(how_.beta2 * second, std::abs(slope) + how_.epsilon));
      return first / first_bias_ / second;
    }
    const double pull = how_.kind == Kind::yogi ? std::copysign(square, square - second) : square - second;
    second = static_cast<float>(second + (1 - how_.beta2) * pull);
    return first / first_bias_ / (std::sqrt(second / second_bias_) + how_.epsilon) +
           (decays_apart ? how_.weight_decay * weight : 0);
  }

 private:
  Optimizer how_;
  double first_bias_;
  double second_bias_;
};

}  // namespace

double rate_at(const Optimizer& optimizer, const Schedule& schedule, int64_t round, int64_t plateaus) {
  const int64_t done = round - 1;
  const std::vector<int64_t>& marks = schedule.milestones;
  const auto share = [](int64_t part, int64_t whole) {
    return std::clamp(static_cast<double>(part) / static_cast<double>(whole), 0.0, 1.0);
  };
  switch (schedule.kind) {
    case Schedule::Kind::step:
      return optimizer.rate *
             std::pow(schedule.gamma, done / schedule.period);  // NOLINT(bugprone-integer-division)
    case Schedule::Kind::milestones:
      return optimizer.rate * std::pow(schedule.gamma, std::ranges::count_if(marks, [&](int64_t mark) {
                                         return mark <= done;
                                       }));
    case Schedule::Kind::plateau: return optimizer.rate * std::pow(schedule.gamma, plateaus);
    case Schedule::Kind::cosine:
      return std::lerp(schedule.floor, optimizer.rate,
                       (1 + std::cos(std::numbers::pi * share(done, schedule.period))) / 2);
    case Schedule::Kind::ramp:
      return round < marks[0] ? optimizer.rate * share(round, marks[0])
                              : optimizer.rate * std::pow(schedule.floor / optimizer.rate,
                                                          share(round - marks[1], marks[2] - marks[1]));
    case Schedule::Kind::constant: break;
  }
  return optimizer.rate;
}

void step(const Optimizer& optimizer, double rate, std::span<const int64_t> layers,
          std::span<const float> gradient, Moments& moments, std::span<float> weights) {
  moments.first.resize(weights.size());
  moments.second.resize(weights.size());
  const Direction direction(optimizer, ++moments.steps);
  std::vector<double> moves;
  size_t start = 0;
  for (const int64_t size : layers) {
    moves.resize(size);
    double weight_squares = 0;
    double move_squares = 0;
    for (size_t i = 0, at = start; i < moves.size(); ++i, ++at) {
      moves[i] = direction(weights[at], gradient[at], moments.first[at], moments.second[at]);
      weight_squares += double{weights[at]} * weights[at];
      move_squares += moves[i] * moves[i];
    }
    const double trust = optimizer.kind == Kind::lamb && weight_squares > 0 && move_squares > 0
                             ? std::sqrt(weight_squares / move_squares)
                             : 1;
    for (size_t i = 0; i < moves.size(); ++i)
      weights[start + i] = static_cast<float>(weights[start + i] - rate * trust * moves[i]);
    start += size;
  }
}

}  // namespace rt::federated
