#include "values.hpp"

#include <algorithm>
#include <cmath>

#include "base/failure.hpp"
#include "common/words.hpp"

namespace rt::tuning {
namespace {

using common::printed;
using Kind = Parameter::Kind;

double step_of(const Parameter& parameter) {
  return parameter.step > 0 ? parameter.step : parameter.kind == Kind::integer ? 1 : 0;
}

/// Each of a stepped range's values owns half a step on either side.
std::pair<double, double> ends_of(const Parameter& parameter) {
  const double step = step_of(parameter);
  const double low = parameter.low - step / 2;
  const double high = step > 0 ? low + step * static_cast<double>(count_of(parameter)) : parameter.high;
  return parameter.is_log ? std::pair(std::log(low), std::log(high)) : std::pair(low, high);
}

}  // namespace

Random random_for(uint64_t seed, uint64_t purpose) {
  return Random(seed * 0x9E3779B97F4A7C15 + purpose * 0xD1B54A32D192ED03 + 1);
}

double uniform(Random& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

std::optional<double> number_in(const Value& value) {
  if (const auto* whole = std::get_if<int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* number = std::get_if<double>(&value)) return *number;
  return std::nullopt;
}

bool same(const Value& one, const Value& other) {
  return one.index() == other.index() ? one == other : number_in(one) && number_in(one) == number_in(other);
}

bool exists_in(const Parameter& parameter, const Config& config) {
  if (parameter.parent.empty()) return true;
  const auto parent = config.values.find(parameter.parent);
  return parent != config.values.end() &&
         std::ranges::any_of(parameter.parent_values,
                             [&](const Value& each) { return same(each, parent->second); });
}

double tidy(double number) { return std::strtod(printed("%.13g", number).c_str(), nullptr); }

size_t count_of(const Parameter& parameter) {
  if (parameter.kind == Kind::choice) return parameter.choices.size();
  const double step = step_of(parameter);
  if (step == 0) return parameter.low == parameter.high ? 1 : 0;
  return static_cast<size_t>((parameter.high - parameter.low) / step + 1e-9) + 1;
}

Value nth_value(const Parameter& parameter, size_t index) {
  if (parameter.kind == Kind::choice) return parameter.choices.at(index);
  const double number = parameter.low + step_of(parameter) * static_cast<double>(index);
  if (parameter.kind == Kind::integer) return static_cast<int64_t>(number);
  // So that three steps of 0.1 are 0.3.
  return std::clamp(std::abs(number) < parameter.step * 1e-9 ? 0 : tidy(number), parameter.low,
                    parameter.high);
}

Value value_at(const Parameter& parameter, double point) {
  const auto count = static_cast<double>(count_of(parameter));
  const auto nth = [&](double index) {
    return nth_value(parameter, static_cast<size_t>(std::clamp(index, 0.0, count - 1)));
  };
  if (parameter.kind == Kind::choice || count == 1) return nth(point * count);
  const auto [low, high] = ends_of(parameter);
  const double scaled = low + point * (high - low);
  const double number = parameter.is_log ? std::exp(scaled) : scaled;
  if (count == 0) return std::clamp(number, parameter.low, parameter.high);
  return nth(std::round((number - parameter.low) / step_of(parameter)));
}

size_t choice_index(const Parameter& parameter, const Value& value) {
  return std::ranges::find_if(parameter.choices, [&](const Value& each) { return same(each, value); }) -
         parameter.choices.begin();
}

double point_of(const Parameter& parameter, const Value& value) {
  if (parameter.kind == Kind::choice)
    return (static_cast<double>(choice_index(parameter, value)) + 0.5) /
           static_cast<double>(parameter.choices.size());
  if (count_of(parameter) == 1) return 0.5;
  const auto [low, high] = ends_of(parameter);
  const double number = std::clamp(number_in(value).value_or(parameter.low), parameter.low, parameter.high);
  return ((parameter.is_log ? std::log(number) : number) - low) / (high - low);
}

Json to_json(const Value& value) {
  return std::visit([](const auto& each) { return Json(each); }, value);
}

Json to_json(const Config& config) {
  Json json = Json::object();
  for (const auto& [name, value] : config.values) json.set(name, to_json(value));
  return json;
}

Json to_json(const Space& space) {
  const auto list = [](const std::vector<Value>& values) {
    Json::Array items;
    for (const Value& value : values) items.push_back(to_json(value));
    return items;
  };
  Json json = Json::object();
  for (const Parameter& parameter : space) {
    Json entry = Json::object();
    if (parameter.kind == Kind::choice) entry.set("choice", list(parameter.choices));
    if (parameter.kind != Kind::choice)
      entry.set(parameter.kind == Kind::real ? "real" : "int", Json::Array{parameter.low, parameter.high});
    if (parameter.is_log) entry.set("log", true);
    if (parameter.step > 0) entry.set("step", parameter.step);
    if (!parameter.parent.empty())
      entry.set("when", Json::object().set(parameter.parent, list(parameter.parent_values)));
    json.set(parameter.name, std::move(entry));
  }
  return json;
}

Config config_from(const Json& json, const Space& space) {
  Config config;
  for (const Parameter& parameter : space) {
    const Json& given = json[parameter.name];
    if (given.is_null()) continue;
    if (parameter.kind != Kind::choice) {
      config.values[parameter.name] =
          parameter.kind == Kind::real ? Value(given.number()) : Value(given.integer());
      continue;
    }
    const auto found = std::ranges::find(parameter.choices, given.dump(),
                                         [](const Value& each) { return to_json(each).dump(); });
    if (found == parameter.choices.end())
      throw Failure("`" + parameter.name + "` has no choice " + given.dump());
    config.values[parameter.name] = *found;
  }
  return config;
}

std::string short_text(double number) {
  return printed(std::abs(number) >= 1e4 && std::abs(number) < 1e9 ? "%.0f" : "%.4g", number);
}

std::string to_string(const Config& config) {
  std::string text;
  for (const auto& [name, value] : config.values) {
    const auto* number = std::get_if<double>(&value);
    text.append(text.empty() ? "" : ", ")
        .append(name)
        .append("=")
        .append(number != nullptr ? short_text(*number) : to_string(value));
  }
  return text;
}

}  // namespace rt::tuning
