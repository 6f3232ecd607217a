// A model's parameters: which there are, and their values once checked.
#pragma once

#include <rt/learn/portfolio.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rt::learn::learners {

/// The problems that a model or a parameter is for.
enum class Suits : std::uint8_t { all, classes, regression };

constexpr bool fits(Suits suits, Problem problem) {
  return suits == Suits::all || (suits == Suits::regression) == (problem == Problem::regression);
}

/// A parameter and the values that it takes.
struct Parameter {
  enum class Type : std::uint8_t { whole, number, positive, choice, wholes };

  std::string_view name;
  Type type = Type::number;
  /// Both ends are allowed, but for the 0 of a `positive`.
  double low = 0;
  double high = 0;
  /// Separated by commas.
  std::string_view choices{};
  Suits suits = Suits::all;

  static constexpr double unbounded = 1e9;

  static constexpr Parameter whole(std::string_view name, double low, double high = unbounded) {
    return {name, Type::whole, low, high};
  }
  static constexpr Parameter number(std::string_view name, double low, double high = unbounded) {
    return {name, Type::number, low, high};
  }
  static constexpr Parameter positive(std::string_view name, double high = unbounded) {
    return {name, Type::positive, 0, high};
  }
  static constexpr Parameter choice(std::string_view name, std::string_view choices,
                                    Suits suits = Suits::all) {
    return {name, Type::choice, 0, 0, choices, suits};
  }
  static constexpr Parameter flag(std::string_view name) { return choice(name, "true,false"); }
};

/// The parts of `text` between separators.
std::vector<std::string_view> split(std::string_view text, char separator);

class Settings {
 public:
  /// `defaults` is "name=value name=value". Throws an `Error` that names `model` for a bad one of `given`.
  Settings(std::string_view model, std::span<const Parameter> known, std::string_view defaults,
           const Parameters& given, Problem problem);

  const std::string& model() const { return model_; }

  /// Numbers are in their shortest form, and choices as `Parameter::choices` spells them.
  const Parameters& all() const { return values_; }

  bool is(const std::string& name, std::string_view choice) const;
  /// `otherwise` is for a parameter whose default depends on the data.
  double number(const std::string& name, double otherwise = 0) const;
  int whole(const std::string& name, int otherwise = 0) const;
  std::vector<std::uint32_t> wholes(const std::string& name) const;

 private:
  std::string model_;
  Parameters values_;
};

}  // namespace rt::learn::learners
