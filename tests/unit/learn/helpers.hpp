#pragma once

#include <rt/learn/learn.hpp>

#include <doctest/doctest.h>

#include <cstdlib>
#include <random>
#include <string>

namespace rt::learn::test {

/// Test programs do not lie beside lib/rt, so they have to be told where LightGBM is.
inline const int library_is_named = setenv("RT_LIGHTGBM_LIBRARY", RT_BUILD_DIR "/lib/rt/lib_lightgbm.so", 0);

inline Dataset train_on(std::string_view csv, const DatasetOptions& options = {.label = "y"}) {
  const table::Table table = table::parse_csv(csv);
  return make_dataset(table.view(), options);
}

inline Dataset encode(const Schema& schema, std::string_view csv, Labels labels) {
  const table::Table table = table::parse_csv(csv);
  return apply_schema(schema, table.view(), labels);
}

/// A table whose label y follows from the number x and the category colour, beside a mostly empty column.
inline std::string synthetic_csv(Problem problem, int rows, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::string csv = "x,colour,rare,y\n";
  for (int row = 0; row < rows; ++row) {
    const double x = static_cast<double>(random() % 1000) / 100;
    const bool red = random() % 3 == 0;
    const double value = x + (red ? 5 : 0) + static_cast<double>(random() % 100) / 200;
    csv.append(std::to_string(x)).append(red ? ",red," : random() % 2 == 0 ? ",blue," : ",green,");
    csv.append(random() % 10 == 0 ? std::to_string(random() % 9) : "0").append(",");
    if (problem == Problem::regression) csv += std::to_string(value);
    if (problem == Problem::binary) csv += value > 8 ? "yes" : "no";
    if (problem == Problem::multiclass) csv += value > 9 ? "high" : value > 5 ? "mid" : "low";
    csv += '\n';
  }
  return csv;
}

inline std::vector<FoldResult> fit_all(const LearnerRef& learner, const Dataset& data,
                                       const FoldOptions& folds, std::optional<DatasetView> test = {}) {
  std::vector<FoldResult> results;
  for (const Fold& fold : make_folds(data.view(), folds))
    results.push_back(fit_fold(learner, data.view(), fold, {}, test));
  return results;
}

/// The notices, a line each.
inline doctest::String lines(const std::vector<std::string>& notices) {
  std::string text;
  for (const std::string& notice : notices) text.append(notice).append("\n");
  return text.c_str();
}

}  // namespace rt::learn::test

/// Checks that `expression` throws an error with `words` in its message.
#define CHECK_REFUSED(expression, words) \
  CHECK_THROWS_WITH_AS(expression, doctest::Contains(words), std::runtime_error)
