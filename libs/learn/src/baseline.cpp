#include "learners/common/rows.hpp"

#include <rt/learn/ensemble.hpp>

#include <cstring>

namespace rt::learn {

std::vector<std::byte> Baseline::fit(const FitRequest& request) const {
  const std::vector<double> mean = learners::prior(request.data, request.train_rows);
  const auto bytes = std::as_bytes(std::span(mean));
  return {bytes.begin(), bytes.end()};
}

std::vector<double> Baseline::predict(const PredictRequest& request) const {
  const std::size_t outputs = request.data.outputs();
  if (request.model.size() != outputs * sizeof(double)) throw Error("these bytes are not a Baseline's model");
  std::vector<double> values(request.rows.size() * outputs);
  for (std::size_t row = 0; row < request.rows.size(); ++row)
    std::memcpy(&values[row * outputs], request.model.data(), request.model.size());
  return values;
}

}  // namespace rt::learn
