// The best trials and the rest each make a density, which is a mix of a kernel around each trial and a flat
// one. Of some draws from the first, the one that it favours most over the second is tried. A kernel spans
// all parameters at once, so those that act together are chosen together.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "searchers.hpp"

namespace rt::tuning {
namespace {

constexpr size_t random_trials = 10;
constexpr int draws = 24;
constexpr double good_share = 0.15;
constexpr size_t most_good = 25;
/// The newest. It bounds the time of a choice in a long study.
constexpr size_t most_bad = 300;
/// A kernel's width is this share of what Scott's rule gives, and at least so many ranges over the number of
/// trials.
constexpr double scott_share = 0.5;
constexpr double least_width_trials = 2.5;
constexpr double least_width_ever = 0.01;
/// As if so many trials had made their choices at random.
constexpr double stray_trials = 2;
constexpr double absent = -1;

/// A point for each parameter, or `absent`.
using Points = std::vector<double>;

Points points_of(const Space& space, const Config& config) {
  Points points;
  for (const Parameter& parameter : space) {
    const auto found = config.values.find(parameter.name);
    points.push_back(found != config.values.end() ? point_of(parameter, found->second) : absent);
  }
  return points;
}

double normal(Random& random) {
  return std::sqrt(-2 * std::log(1 - uniform(random))) * std::cos(2 * std::numbers::pi * uniform(random));
}

class Density {
 public:
  /// `weights` sum to 1.
  Density(const Space& space, std::vector<Points> centres, const std::vector<double>& weights,
          double least_width)
      : space_(space), stray_(stray_trials / (static_cast<double>(centres.size()) + stray_trials)) {
    const double flat = 1 / (static_cast<double>(centres.size()) + 1);
    std::vector<double> widths;
    for (size_t p = 0; p < space.size(); ++p) widths.push_back(width_for(centres, p, least_width));
    for (size_t i = 0; i < centres.size(); ++i) add(std::move(centres[i]), widths, weights[i] * (1 - flat));
    add(Points(space.size(), absent), widths, flat);
  }

  Config draw(Random& random) const {
    auto kernel = kernels_.begin();
    for (double left = uniform(random); (left -= kernel->weight) > 0 && kernel + 1 != kernels_.end();)
      ++kernel;
    Config config;
    for (size_t p = 0; p < space_.size(); ++p) {
      if (!exists_in(space_[p], config)) continue;
      const double centre = kernel->centre[p];
      double point = uniform(random);
      if (centre != absent && space_[p].kind == Parameter::Kind::choice) {
        if (uniform(random) >= stray_) point = centre;
      } else if (centre != absent) {
        do point = centre + kernel->widths[p] * normal(random);
        while (point < 0 || point > 1);
      }
      config.values[space_[p].name] = value_at(space_[p], point);
    }
    return config;
  }

  double at(const Points& points) const {
    double sum = 0;
    for (const Kernel& kernel : kernels_) {
      double factor = kernel.weight;
      double exponent = 0;
      for (size_t p = 0; p < points.size(); ++p) {
        if (points[p] == absent || kernel.centre[p] == absent) continue;
        if (const size_t choices = space_[p].choices.size(); choices > 0) {
          factor *=
              stray_ + (points[p] == kernel.centre[p] ? (1 - stray_) * static_cast<double>(choices) : 0);
          continue;
        }
        const double distance = (points[p] - kernel.centre[p]) / kernel.widths[p];
        exponent -= distance * distance / 2;
        factor *= kernel.heights[p];
      }
      sum += factor * std::exp(exponent);
    }
    return sum;
  }

 private:
  struct Kernel {
    Points centre;
    double weight = 0;
    std::vector<double> widths;
    /// Of a bell that is cut to the range.
    std::vector<double> heights;
  };

  /// Follows the centres' spread, but stays wide enough to go on looking, and to reach a neighbouring value.
  double width_for(const std::vector<Points>& centres, size_t p, double least) const {
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (const Points& centre : centres) {
      if (centre[p] == absent) continue;
      ++count;
      sum += centre[p];
      squares += centre[p] * centre[p];
    }
    const double spread =
        count < 2 ? 0.3 : std::sqrt(std::max(0.0, (squares - sum * sum / count) / (count - 1)));
    const size_t values = count_of(space_[p]);
    return std::clamp(std::max(scott_share * spread * std::pow(std::max(count, 1.0), -0.2),
                               values > 0 ? 0.5 / static_cast<double>(values) : 0),
                      least, 0.5);
  }

  void add(Points centre, const std::vector<double>& widths, double weight) {
    Kernel& kernel = kernels_.emplace_back(Kernel{std::move(centre), weight, widths});
    for (size_t p = 0; p < widths.size(); ++p) {
      const double unit = widths[p] * std::numbers::sqrt2;
      const double inside = (std::erf((1 - kernel.centre[p]) / unit) + std::erf(kernel.centre[p] / unit)) / 2;
      kernel.heights.push_back(std::numbers::inv_sqrtpi / (unit * std::max(inside, 1e-9)));
    }
  }

  const Space& space_;
  /// The chance that a draw leaves its kernel's choice.
  double stray_;
  std::vector<Kernel> kernels_;
};

bool is_judged(const Trial& trial) { return is_scored(trial) && trial.state != Trial::State::running; }

}  // namespace

Config suggest(const Space& space, Mode mode, std::span<const Trial> trials, Random& random) {
  std::vector<const Trial*> judged;
  for (const Trial& trial : trials) {
    if (is_judged(trial)) judged.push_back(&trial);
  }
  if (trials.size() < random_trials || judged.size() < random_trials / 2) return draw(space, random);
  const size_t good_count =
      std::min(most_good, static_cast<size_t>(std::ceil(good_share * static_cast<double>(judged.size()))));
  const auto last_good = judged.begin() + static_cast<ptrdiff_t>(good_count);
  std::ranges::partial_sort(judged, last_good, std::greater(), [&](const Trial* trial) {
    return std::pair(merit(mode, *trial->score), -trial->id);
  });

  // By rank, so that no scale of the metric matters.
  std::vector<Points> good;
  std::vector<double> weights;
  double total = 0;
  for (size_t i = 0; i < good_count; ++i) {
    good.push_back(points_of(space, judged[i]->config));
    total += weights.emplace_back(std::pow(static_cast<double>(good_count - i), 2));
  }
  for (double& weight : weights) weight /= total;
  std::set<Points> tried(good.begin(), good.end());
  std::vector<Points> bad;
  for (auto trial = trials.rbegin(); trial != trials.rend() && bad.size() < most_bad; ++trial) {
    if (std::find(judged.begin(), last_good, &*trial) == last_good)
      tried.insert(bad.emplace_back(points_of(space, trial->config)));
  }
  const double least_width =
      std::clamp(least_width_trials / static_cast<double>(judged.size()), least_width_ever, 0.5);
  const std::vector<double> even(bad.size(), 1 / static_cast<double>(bad.size()));
  const Density hopeful(space, std::move(good), weights, least_width);
  const Density hopeless(space, std::move(bad), even, least_width);

  Config chosen;
  double highest = -1;
  // In a space of few values, the likeliest may all have been tried.
  for (int i = 0; i < draws || (highest <= 0 && i < 10 * draws); ++i) {
    Config config = i < 2 * draws ? hopeful.draw(random) : draw(space, random);
    const Points points = points_of(space, config);
    const double ratio = tried.contains(points) ? 0 : hopeful.at(points) / hopeless.at(points);
    if (ratio > highest) std::tie(chosen, highest) = std::pair(std::move(config), ratio);
  }
  return chosen;
}

}  // namespace rt::tuning
