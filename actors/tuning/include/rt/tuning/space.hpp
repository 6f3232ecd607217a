/// What a study may try: parameters, and configurations of them.
///
///     Space space{log_real("lr", 1e-4, 1e-1), choice("optimizer", {"sgd", "adam"}),
///                 real("momentum", 0, 0.99).when("optimizer", {"sgd"})};
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace rt::tuning {

using Value = std::variant<bool, int64_t, double, std::string>;

/// As a user would type it. A real number reads back exactly.
std::string to_string(const Value& value);

/// A value for each parameter that exists under the choices made.
struct Config {
  std::map<std::string, Value> values{};

  bool has(const std::string& name) const { return values.contains(name); }
  /// These throw `InvalidArgument` if there is no such parameter, or it is of another kind.
  double real(const std::string& name) const;
  int integer(const std::string& name) const;
  bool boolean(const std::string& name) const;
  /// Of any kind.
  std::string text(const std::string& name) const;

  auto operator<=>(const Config&) const = default;
};

/// Such as "layers=2, lr=0.003", with four significant digits.
std::string to_string(const Config& config);

struct Parameter {
  enum class Kind : uint8_t { real, integer, choice };
  std::string name;
  Kind kind = Kind::real;
  /// Both are included.
  double low = 0;
  double high = 0;
  /// Above 0, only `low` and so much more, again and again.
  double step = 0;
  bool is_log = false;
  std::vector<Value> choices{};
  /// Unless empty, it exists only when that earlier choice has one of `parent_values`.
  std::string parent{};
  std::vector<Value> parent_values{};

  Parameter stepped(double by) const;
  Parameter when(std::string choice, std::vector<Value> values) const;
};

using Space = std::vector<Parameter>;

Parameter real(std::string name, double low, double high);
Parameter log_real(std::string name, double low, double high);
Parameter integer(std::string name, int64_t low, int64_t high);
Parameter log_integer(std::string name, int64_t low, int64_t high);
Parameter choice(std::string name, std::vector<Value> choices);
Parameter boolean(std::string name);

inline constexpr size_t max_parameters = 200;
inline constexpr size_t max_choices = 1000;

/// What is wrong with the parameter of that index, or nothing.
std::string flaw_of(const Space& space, size_t index);

}  // namespace rt::tuning
