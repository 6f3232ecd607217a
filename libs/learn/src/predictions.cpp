#include "messages.hpp"

#include <rt/learn/predictions.hpp>

#include <algorithm>

namespace rt::learn {

std::size_t likeliest_class(std::span<const double> probabilities) {
  return std::max_element(probabilities.begin(), probabilities.end()) - probabilities.begin();
}

std::string label_text(const Schema& schema, std::span<const double> prediction) {
  const bool regression = schema.problem == Problem::regression;
  if (prediction.size() != (regression ? 1 : schema.classes.size()) || prediction.empty()) {
    throw Error(cat({"a prediction of ", counted(prediction.size(), "number"), " does not fit the label ",
                     in_quotes(schema.label), "; pass one row of this model's predictions"}));
  }
  return regression ? number_text(prediction[0]) : schema.classes[likeliest_class(prediction)];
}

}  // namespace rt::learn
