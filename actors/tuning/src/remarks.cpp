#include "remarks.hpp"

#include <algorithm>
#include <cmath>

#include "searchers.hpp"

namespace rt::tuning {
namespace {

/// Of a range, on its own scale.
constexpr double edge_share = 0.05;
/// A gain is slight if it is under this share of the way from the median of the first trials to the best.
constexpr double slight_share = 0.01;
constexpr size_t first_trials = 10;

std::string progress_remark(const Result& result, Mode mode) {
  std::vector<const Trial*> scored;
  for (const Trial& trial : result.trials) {
    if (is_scored(trial)) scored.push_back(&trial);
  }
  if (scored.size() < 2) return "";
  std::ranges::stable_sort(scored, {}, &Trial::scored_at);
  std::vector<double> gaps;
  const auto gap_of = [&](const Trial* trial) {
    return merit(mode, *result.best.score) - merit(mode, *trial->score);
  };
  for (size_t i = 0; i < std::min(first_trials, scored.size()); ++i) gaps.push_back(gap_of(scored[i]));
  std::ranges::sort(gaps);
  const auto settled = std::ranges::find_if(
      scored, [&](const Trial* trial) { return gap_of(trial) <= slight_share * gaps[gaps.size() / 2]; });
  const auto later = static_cast<size_t>(scored.end() - settled - 1);
  const std::string when =
      "trial " + std::to_string((*settled)->id) + ", after " + duration_text((*settled)->scored_at);
  if (later < std::max<size_t>(1, scored.size() / 4))
    return "The best score was still improving at " + when + "; more trials may help.";
  const double gain = gap_of(*settled);
  return "The best score stopped improving at " + when + ". The " + std::to_string(later) + " since took " +
         duration_text(result.seconds - (*settled)->scored_at) +
         (gain == 0 ? " and gained nothing." : " and gained " + short_text(gain) + ".");
}

std::string edge_remark(const Parameter& parameter, const Config& best) {
  const size_t count = count_of(parameter);
  if (!best.has(parameter.name) || parameter.kind == Parameter::Kind::choice || count == 1 || count == 2)
    return "";
  const double value = best.real(parameter.name);
  const double point = point_of(parameter, value);
  const bool is_low = point < edge_share || value <= parameter.low;
  const double last = count > 0 ? *number_in(nth_value(parameter, count - 1)) : parameter.high;
  if (!is_low && point <= 1 - edge_share && value < last) return "";
  return "The best " + parameter.name + ", " + short_text(value) + ", lies at the " +
         (is_low ? "lower" : "upper") + " edge of its range [" + short_text(parameter.low) + ", " +
         short_text(parameter.high) + "]; a better one may lie beyond.";
}

}  // namespace

std::string duration_text(double seconds) {
  const auto in = [](double amount, const char* unit) {
    return short_text(amount < 1 ? std::round(amount * 100) / 100 : std::round(amount * 10) / 10) + unit;
  };
  return seconds < 120    ? in(seconds, " s")
         : seconds < 7200 ? in(seconds / 60, " min")
                          : in(seconds / 3600, " h");
}

std::vector<std::string> remarks_on(const Result& result, const Options& options) {
  std::vector<std::string> remarks{progress_remark(result, options.mode)};
  for (const Parameter& parameter : result.space)
    remarks.push_back(edge_remark(parameter, result.best.config));
  std::erase(remarks, "");
  return remarks;
}

}  // namespace rt::tuning
