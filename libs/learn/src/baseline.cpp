#include <rt/learn/ensemble.hpp>

#include <cstring>

namespace rt::learn {

std::vector<std::byte> Baseline::fit(const FitRequest& request) const {
  const DatasetView data = request.data;
  std::vector<double> mean(data.outputs());
  double total = 0;
  for (const std::uint32_t row : request.train_rows) {
    const double weight = data.weights().empty() ? 1 : data.weights()[row];
    const double label = data.labels()[row];
    total += weight;
    if (data.problem() == Problem::regression) {
      mean[0] += weight * label;
    } else {
      mean[static_cast<std::size_t>(label)] += weight;
    }
  }
  for (double& value : mean) value /= total;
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
