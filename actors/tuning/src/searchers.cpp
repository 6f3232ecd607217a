#include "searchers.hpp"

#include <algorithm>

namespace rt::tuning {
namespace {

constexpr double redraw_chance = 0.25;
constexpr double nudge = 0.2;
constexpr size_t beyond_any_study = size_t{max_trials} + 1;

size_t levels_of(const Parameter& parameter, int points) {
  // A wide range of integers on a log scale is thinned as a real one is.
  const size_t count = count_of(parameter);
  return count == 0 || (parameter.is_log && count > static_cast<size_t>(points) * 4) ? points : count;
}

Value level_of(const Parameter& parameter, int points, size_t index) {
  const size_t levels = levels_of(parameter, points);
  if (levels == count_of(parameter)) return nth_value(parameter, index);
  const bool is_end = index == 0 || index + 1 == levels;
  const double end = index == 0 ? parameter.low : parameter.high;
  if (is_end) return parameter.kind == Parameter::Kind::real ? Value(end) : Value(static_cast<int64_t>(end));
  const double first = point_of(parameter, parameter.low);
  Value value = value_at(parameter, first + (point_of(parameter, parameter.high) - first) *
                                                static_cast<double>(index) / static_cast<double>(levels - 1));
  // So that the middle of 0.001 and 0.1 is 0.01.
  if (auto* number = std::get_if<double>(&value)) *number = tidy(*number);
  return value;
}

/// The parameters that exist only under `parent`'s `value`; with no parent, those that always do.
std::vector<const Parameter*> children_of(const Space& space, const std::string& parent, const Value& value) {
  const Config chosen{{{parent, value}}};
  std::vector<const Parameter*> children;
  for (const Parameter& each : space) {
    if (each.parent == parent && exists_in(each, chosen)) children.push_back(&each);
  }
  return children;
}

size_t size_under(const Space& space, int points, const std::string& parent, const Value& value);

/// With all that depends on it.
size_t size_of(const Space& space, int points, const Parameter& parameter) {
  if (parameter.kind != Parameter::Kind::choice)
    return std::min(beyond_any_study, levels_of(parameter, points));
  size_t size = 0;
  for (const Value& value : parameter.choices) size += size_under(space, points, parameter.name, value);
  return std::min(beyond_any_study, size);
}

size_t size_under(const Space& space, int points, const std::string& parent, const Value& value) {
  size_t size = 1;
  for (const Parameter* child : children_of(space, parent, value))
    size = std::min(beyond_any_study, size * size_of(space, points, *child));
  return size;
}

void fill_under(const Space& space, int points, const std::string& parent, const Value& value, size_t index,
                Config& config) {
  const std::vector<const Parameter*> children = children_of(space, parent, value);
  for (auto next = children.rbegin(); next != children.rend(); ++next) {
    const Parameter& child = **next;
    const size_t size = size_of(space, points, child);
    size_t own = index % size;
    index /= size;
    if (child.kind != Parameter::Kind::choice) config.values[child.name] = level_of(child, points, own);
    for (const Value& choice : child.choices) {
      const size_t under = size_under(space, points, child.name, choice);
      if (own < under) {
        config.values[child.name] = choice;
        fill_under(space, points, child.name, choice, own, config);
        break;
      }
      own -= under;
    }
  }
}

}  // namespace

Config draw(const Space& space, Random& random) {
  Config config;
  for (const Parameter& parameter : space) {
    if (exists_in(parameter, config)) config.values[parameter.name] = value_at(parameter, uniform(random));
  }
  return config;
}

size_t grid_size(const Space& space, int points) { return size_under(space, points, "", false); }

Config grid_point(const Space& space, int points, size_t index) {
  Config config;
  fill_under(space, points, "", false, index, config);
  return config;
}

Config perturb(const Space& space, const Config& config, Random& random) {
  Config changed;
  for (const Parameter& parameter : space) {
    if (!exists_in(parameter, changed)) continue;
    Value& value = changed.values[parameter.name] = value_at(parameter, uniform(random));
    if (!config.has(parameter.name) || uniform(random) < redraw_chance) continue;
    const Value& old = config.values.at(parameter.name);
    if (parameter.kind == Parameter::Kind::choice) {
      value = old;
      continue;
    }
    const double sign = uniform(random) < 0.5 ? -1 : 1;
    const double number = config.real(parameter.name);
    const double least = std::max(parameter.step, parameter.kind == Parameter::Kind::integer ? 1.0 : 0.0);
    // A fifth of a number near zero would be no move at all.
    const double size =
        parameter.is_log ? number : std::max(std::abs(number), (parameter.high - parameter.low) / 10);
    value = value_at(parameter, point_of(parameter, number + sign * std::max(least, nudge * size)));
  }
  return changed;
}

}  // namespace rt::tuning
