#include "messages.hpp"

#include <rt/learn/metrics.hpp>

#include <algorithm>
#include <array>

namespace rt::learn {
namespace {

using namespace std::string_view_literals;

// Both are in the order of their enumerators. Stored models hold these names.
constexpr std::array problem_names{"binary"sv, "multiclass"sv, "regression"sv};
constexpr std::array metric_names{"accuracy"sv, "balanced_accuracy"sv, "f1"sv,   "mcc"sv,
                                  "roc_auc"sv,  "log_loss"sv,          "rmse"sv, "mae"sv,
                                  "r2"sv};
constexpr auto first_regression_metric = static_cast<std::size_t>(Metric::rmse);

std::string one_of(std::span<const std::string_view> names) {
  std::string text = "choose one of";
  for (std::string_view name : names) text += cat({name == names[0] ? " " : ", ", name});
  return text;
}

std::size_t index_of(std::span<const std::string_view> names, std::string_view name, std::string_view noun) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end())
    throw Error(cat({"there is no ", noun, " ", in_quotes(name), "; ", one_of(names)}));
  return found - names.begin();
}

}  // namespace

std::string_view to_string(Problem problem) { return problem_names.at(static_cast<std::size_t>(problem)); }
std::string_view to_string(Metric metric) { return metric_names.at(static_cast<std::size_t>(metric)); }

Problem parse_problem(std::string_view name) {
  return static_cast<Problem>(index_of(problem_names, name, "problem type"));
}

Metric parse_metric(std::string_view name) {
  return static_cast<Metric>(index_of(metric_names, name, "metric"));
}

void check_metric(Metric metric, Problem problem) {
  const std::span<const std::string_view> all(metric_names);
  const auto fitting = problem == Problem::regression ? all.subspan(first_regression_metric)
                                                      : all.first(first_regression_metric);
  if (std::find(fitting.begin(), fitting.end(), to_string(metric)) != fitting.end()) return;
  throw Error(
      cat({to_string(metric), " cannot score ", problem == Problem::regression ? "a regression" : "classes",
           "; ", one_of(fitting),
           problem == Problem::regression ? ", or pass --problem multiclass if the label's values are classes"
                                          : ", or pass --problem regression if the label is a quantity"}));
}

}  // namespace rt::learn
