// A model sees numbers only. The schema records how a table's columns became those numbers, so that any
// later table is encoded the same way.
#pragma once

#include <rt/learn/error.hpp>
#include <rt/table/table.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rt::learn {

/// What kind of value the label is.
enum class Problem : std::uint8_t { binary, multiclass, regression };

/// The enumerator's name.
std::string_view to_string(Problem problem);

/// The reverse of `to_string`. Throws an `Error` that lists the names.
Problem parse_problem(std::string_view name);

/// How a feature is encoded. Later releases may add types.
enum class FeatureType : std::uint8_t { number, category };

/// One input of a model.
struct Feature {
  std::string name;
  FeatureType type = FeatureType::number;
  /// A category is encoded as its index here.
  std::vector<std::string> categories{};

  bool operator==(const Feature&) const = default;
};

/// The label and the features of a training table.
struct Schema {
  std::string label;
  Problem problem = Problem::regression;
  /// The label's values in ascending order; none for regression. Of two, the second is the positive one.
  std::vector<std::string> classes{};
  std::vector<Feature> features{};
  /// Every column of the training table in order, by which a file with no header is matched.
  std::vector<std::string> columns{};
  /// How the training table's cells were read. `csv_options_for` reads another file alike.
  table::Reading reading{};

  bool operator==(const Schema&) const = default;
};

}  // namespace rt::learn
