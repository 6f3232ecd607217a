#include "learners/common/settings.hpp"

#include "messages.hpp"

#include <table/cell_text.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace rt::learn::learners {
namespace {

using Type = Parameter::Type;

constexpr std::size_t longest_list = 16;

std::optional<double> parse(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return {};
  return value;
}

std::optional<std::string> accept_number(const Parameter& parameter, std::string_view text) {
  const std::optional<double> value = parse(text);
  if (!value || std::isnan(*value) || *value < parameter.low || *value > parameter.high) return {};
  if (parameter.type == Type::positive && *value == 0) return {};
  const bool is_whole = parameter.type == Type::whole || parameter.type == Type::wholes;
  if (is_whole && *value != std::floor(*value)) return {};
  return number_text(*value);
}

/// The value in its usual spelling, if the parameter takes it.
std::optional<std::string> accept(const Parameter& parameter, std::string_view text) {
  if (parameter.type == Type::choice) {
    for (std::string_view choice : split(parameter.choices, ',')) {
      if (table::internal::same_letters(choice, text)) return std::string(choice);
    }
    return {};
  }
  if (parameter.type != Type::wholes) return accept_number(parameter, text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string_view> items = split(text, ',');
  if (items.empty() || items.size() > longest_list) return {};
  std::string list;
  for (std::string_view item : items) {
    const std::optional<std::string> number = accept_number(parameter, item);
    if (!number) return {};
    list += cat({list.empty() ? "" : ",", *number});
  }
  return list;
}

std::string describe(const Parameter& parameter) {
  const std::string high = number_text(parameter.high);
  const std::string range = cat({" from ", number_text(parameter.low), " to ", high});
  switch (parameter.type) {
    case Type::whole: return "a whole number" + range;
    case Type::number: return "a number" + range;
    case Type::positive: return "a number above 0, up to " + high;
    case Type::wholes:
      return cat({"up to ", std::to_string(longest_list), " whole numbers", range, ", with commas between"});
    case Type::choice: break;
  }
  std::string choices;
  for (std::string_view choice : split(parameter.choices, ',')) {
    choices += cat({choices.empty() ? "one of " : ", ", choice});
  }
  return choices;
}

const Parameter& find(std::string_view model, std::span<const Parameter> known, std::string_view name) {
  const auto found = std::ranges::find(known, name, &Parameter::name);
  if (found != known.end()) return *found;
  std::string names;
  for (const Parameter& parameter : known) names += cat({names.empty() ? "" : ", ", parameter.name});
  throw Error(cat({model, " has no parameter ", in_quotes(name), "; it has ", names}));
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

Settings::Settings(std::string_view model, std::span<const Parameter> known, std::string_view defaults,
                   const Parameters& given, Problem problem)
    : model_(model) {
  for (const auto& [name, text] : given) {
    const Parameter& parameter = find(model, known, name);
    const std::optional<std::string> value = accept(parameter, text);
    if (!value)
      throw Error(cat({model, "'s ", name, " must be ", describe(parameter), ", not ", in_quotes(text)}));
    if (!fits(parameter.suits, problem)) {
      throw Error(cat({model, "'s ", name, " is not for a ", to_string(problem), " problem; leave it out"}));
    }
    values_.emplace(name, *value);
  }
  for (std::string_view pair : split(defaults, ' ')) {
    values_.emplace(pair.substr(0, pair.find('=')), pair.substr(pair.find('=') + 1));
  }
}

bool Settings::is(const std::string& name, std::string_view choice) const {
  const auto found = values_.find(name);
  return found != values_.end() && found->second == choice;
}

double Settings::number(const std::string& name, double otherwise) const {
  const auto found = values_.find(name);
  return found == values_.end() ? otherwise : parse(found->second).value_or(otherwise);
}

int Settings::whole(const std::string& name, int otherwise) const {
  return static_cast<int>(number(name, otherwise));
}

std::vector<std::uint32_t> Settings::wholes(const std::string& name) const {
  std::vector<std::uint32_t> numbers;
  if (const auto found = values_.find(name); found != values_.end()) {
    for (std::string_view item : split(found->second, ',')) {
      numbers.push_back(static_cast<std::uint32_t>(parse(item).value_or(0)));
    }
  }
  return numbers;
}

}  // namespace rt::learn::learners
