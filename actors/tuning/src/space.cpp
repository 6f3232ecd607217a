// Spaces and options: making them, and refusing those that make no sense.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <rt/tuning/study.hpp>

#include "searchers.hpp"
#include "values.hpp"

namespace rt::tuning {
namespace {

using Kind = Parameter::Kind;

/// Up to here a double holds every whole number.
constexpr double max_exact = 9e15;
constexpr size_t max_name_bytes = 200;

const Value& value_in(const Config& config, const std::string& name) {
  const auto found = config.values.find(name);
  if (found != config.values.end()) return found->second;
  std::string names;
  for (const auto& [known, value] : config.values) names += (names.empty() ? "`" : ", `") + known + "`";
  throw InvalidArgument("this configuration has no `" + name + "`; it has " +
                        (names.empty() ? "nothing" : names));
}

InvalidArgument wrong_kind(const Config& config, const std::string& name, const char* wanted) {
  return InvalidArgument("`" + name + "` is " + config.text(name) + ", which is not " + wanted);
}

std::string flaw_of_range(const Parameter& range) {
  const std::string ends = "[" + short_text(range.low) + ", " + short_text(range.high) + "]";
  if (!std::isfinite(range.high - range.low)) return "its range " + ends + " is not finite";
  if (range.low > range.high) return "its range " + ends + " is reversed; put the lower end first";
  if (range.is_log && range.low <= 0)
    return "its log range " + ends + " includes zero or less; start it at a small number such as 1e-6";
  if (std::isnan(range.step) || range.step < 0 ||
      (range.step > 0 && (range.high - range.low) / range.step > max_exact))
    return "its step must be above 0, and not that small";
  if (range.is_log && range.step > 0) return "it cannot have both a log scale and a step";
  if (range.step > range.high - range.low && range.low < range.high)
    return "its step is longer than its range " + ends;
  const auto is_whole = [](double number) {
    return number == std::floor(number) && std::abs(number) <= max_exact;
  };
  if (range.kind == Kind::integer &&
      !std::ranges::all_of(std::array{range.low, range.high, range.step}, is_whole))
    return "the ends and the step of an integer must be whole numbers";
  return "";
}

std::string flaw_of_choices(const Parameter& parameter) {
  if (parameter.choices.empty() || parameter.choices.size() > max_choices)
    return "it needs 1 to " + std::to_string(max_choices) + " choices";
  for (size_t i = 0; i < parameter.choices.size(); ++i) {
    if (!std::isfinite(number_in(parameter.choices[i]).value_or(0))) return "a choice is not finite";
    if (choice_index(parameter, parameter.choices[i]) != i)
      return "it has the choice " + to_string(parameter.choices[i]) + " twice";
  }
  return parameter.is_log || parameter.step != 0 ? "choices have no log scale or step" : "";
}

std::string flaw_of_condition(const Space& space, size_t index) {
  const Parameter& parameter = space[index];
  const auto earlier = space.begin() + static_cast<ptrdiff_t>(index);
  const auto parent = std::ranges::find(space.begin(), earlier, parameter.parent, &Parameter::name);
  if (parent == earlier || parent->kind != Kind::choice)
    return "it depends on `" + parameter.parent + "`, which must be a choice that comes before it";
  for (const Value& value : parameter.parent_values) {
    if (choice_index(*parent, value) == parent->choices.size())
      return "`" + parameter.parent + "` has no choice " + to_string(value);
  }
  return parameter.parent_values.empty() ? "its condition has no value" : "";
}

void require(bool holds, const std::string& rule) {
  if (!holds) throw InvalidArgument(rule);
}

void check_first(const Space& space, const Config& config) {
  size_t used = 0;
  for (const Parameter& parameter : space) {
    if (!exists_in(parameter, config)) continue;
    const Value& value = value_in(config, parameter.name);
    const bool is_known = parameter.kind == Kind::choice
                              ? choice_index(parameter, value) < parameter.choices.size()
                          : parameter.kind == Kind::integer ? std::holds_alternative<int64_t>(value)
                                                            : number_in(value).has_value();
    require(is_known, "a first configuration has " + parameter.name + "=" + to_string(value) +
                          ", which is not of that parameter's kind");
    ++used;
  }
  require(used == config.values.size(), "a first configuration has a value that the space does not call for");
}

}  // namespace

std::string to_string(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<int64_t>(&value)) return std::to_string(*whole);
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), std::get<double>(value)).ptr};
}

std::string_view to_string(Trial::State state) {
  constexpr std::array names{"waiting", "running", "paused", "finished", "stopped", "failed"};
  return names.at(static_cast<size_t>(state));
}

double Config::real(const std::string& name) const {
  if (const std::optional<double> number = number_in(value_in(*this, name))) return *number;
  throw wrong_kind(*this, name, "a number");
}

int Config::integer(const std::string& name) const {
  const double number = real(name);
  if (number == std::floor(number) && std::abs(number) <= INT32_MAX) return static_cast<int>(number);
  throw wrong_kind(*this, name, "an int");
}

bool Config::boolean(const std::string& name) const {
  if (const auto* flag = std::get_if<bool>(&value_in(*this, name))) return *flag;
  throw wrong_kind(*this, name, "true or false");
}

std::string Config::text(const std::string& name) const { return to_string(value_in(*this, name)); }

Parameter Parameter::stepped(double by) const {
  Parameter changed = *this;
  changed.step = by > 0 ? by : -1;
  return changed;
}

Parameter Parameter::when(std::string choice, std::vector<Value> values) const {
  Parameter changed = *this;
  changed.parent = std::move(choice);
  changed.parent_values = std::move(values);
  return changed;
}

Parameter real(std::string name, double low, double high) { return {std::move(name), Kind::real, low, high}; }
Parameter log_real(std::string name, double low, double high) {
  return {std::move(name), Kind::real, low, high, 0, true};
}

Parameter integer(std::string name, int64_t low, int64_t high) {
  return {std::move(name), Kind::integer, static_cast<double>(low), static_cast<double>(high)};
}

Parameter log_integer(std::string name, int64_t low, int64_t high) {
  return {std::move(name), Kind::integer, static_cast<double>(low), static_cast<double>(high), 0, true};
}

Parameter choice(std::string name, std::vector<Value> choices) {
  return {.name = std::move(name), .kind = Kind::choice, .choices = std::move(choices)};
}
Parameter boolean(std::string name) { return choice(std::move(name), {false, true}); }

std::string flaw_of(const Space& space, size_t index) {
  const Parameter& parameter = space.at(index);
  const auto is_odd = [](unsigned char letter) { return letter <= ' ' || letter == '='; };
  if (parameter.name.empty() || parameter.name.size() > max_name_bytes ||
      std::ranges::any_of(parameter.name, is_odd))
    return "a name has 1 to 200 bytes, and no space or `=`";
  if (&*std::ranges::find(space, parameter.name, &Parameter::name) != &parameter)
    return "the space has it twice";
  const std::string flaw =
      parameter.kind == Kind::choice ? flaw_of_choices(parameter) : flaw_of_range(parameter);
  return flaw.empty() && !parameter.parent.empty() ? flaw_of_condition(space, index) : flaw;
}

void check(const Space& space, const Options& options) {
  require(!space.empty() && space.size() <= max_parameters,
          "a space needs 1 to " + std::to_string(max_parameters) + " parameters");
  for (size_t i = 0; i < space.size(); ++i) {
    const std::string flaw = flaw_of(space, i);
    require(flaw.empty(), "the parameter `" + space[i].name + "`: " + flaw);
  }
  for (const Config& config : options.first) check_first(space, config);
  const bool is_grid = options.searcher == Searcher::grid;
  require(!options.metric.empty() && options.metric.size() <= max_name_bytes,
          "a study needs the name of its `metric`");
  require(options.trials || options.time_limit || options.target || is_grid,
          "a study needs an end: `trials`, `time_limit` or `target`");
  require(options.trials.value_or(1) >= 1 && options.trials.value_or(1) <= max_trials,
          "`trials` must be from 1 to " + std::to_string(max_trials));
  require(options.time_limit.value_or(1) > 0 && options.trial_timeout.value_or(1) > 0,
          "`time_limit` and `trial_timeout` must be above 0");
  require(options.grace > 0 && options.max_time.value_or(options.grace) >= options.grace &&
              std::isfinite(options.max_time.value_or(0)),
          "`grace` must be above 0, and at most `max_time`");
  require(options.reduction >= 1.5 && options.reduction <= 100, "`reduction` must be from 1.5 to 100");
  require(options.bundles >= 0 && options.max_concurrent.value_or(1) >= 1,
          "`bundles` must not be negative, and `max_concurrent` must be at least 1");
  require(options.grid_points >= 2, "`grid_points` must be at least 2");
  require(options.scheduler != Scheduler::hyperband || options.max_time,
          "Hyperband needs `max_time`, the most that a trial may run");
  require(options.scheduler != Scheduler::pbt || options.trials.value_or(0) >= 2,
          "population-based training needs `trials`, the size of the population, of at least 2");
  require(
      !is_grid || options.trials || grid_size(space, options.grid_points) <= max_trials,
      "the grid has over " + std::to_string(max_trials) + " points; give the ranges a step, or set `trials`");
}

}  // namespace rt::tuning
