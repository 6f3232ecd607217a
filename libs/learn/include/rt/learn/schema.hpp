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

/// How a feature is encoded. To a learner, all but a category are numbers. Later releases may add types.
enum class FeatureType : std::uint8_t {
  number,
  category,
  boolean,
  timestamp,  ///< This and those after it are parts of a date.
  year,
  month,
  day,
  weekday,
  hour,
};

/// One input of a model.
struct Feature {
  /// Its column. The parts of a date stand side by side under one name.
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
  /// The column of row weights, if there is one.
  std::string weight{};

  bool operator==(const Schema&) const = default;
};

/// The schema as lines of text that start with the format's version and end with a checksum.
std::string save_schema(const Schema& schema);

/// Throws an `Error` that names `source` if `bytes` are damaged or in a newer format.
Schema load_schema(std::string_view bytes, std::string_view source);

}  // namespace rt::learn
