#include "learners/network/network.hpp"

#include "learners/common/link.hpp"
#include "learners/common/parallel.hpp"
#include "learners/network/dense.hpp"

#include <algorithm>

namespace rt::learn::learners {
namespace {

/// Few enough that their activations stay in the cache from one layer to the next.
constexpr std::size_t rows_at_once = 8 * Dense::block_rows;

std::vector<Dense> layers_of(const Network& network) {
  std::vector<Dense> layers;
  std::span<const float> rest = std::span(network.parameters).subspan(network.inputs.embedding_parameters());
  for (std::size_t i = 1; i < network.widths.size(); ++i) {
    const std::size_t inputs = network.widths[i - 1];
    layers.emplace_back(rest, inputs, network.widths[i], i + 1 < network.widths.size());
    rest = rest.subspan((inputs + 1) * network.widths[i]);
  }
  return layers;
}

void predict_rows(const Network& network, std::span<const Dense> layers, DatasetView data, Rows rows,
                  double* out) {
  std::size_t widest = network.widths[0];
  for (const Dense& layer : layers) widest = std::max(widest, layer.stride());
  std::vector<float> values(rows_at_once * widest);
  std::vector<float> next(values.size());
  for (std::size_t first = 0; first < rows.size(); first += rows_at_once) {
    const std::size_t count = std::min(rows_at_once, rows.size() - first);
    float* input = values.data();
    for (std::uint32_t row : rows.subspan(first, count)) {
      network.inputs.for_each_embedded(data.row(row),
                                       [&](std::size_t index) { *input++ = network.parameters[index]; });
      for (const NumberInput& number : network.inputs.numbers) *input++ = number.of(data.row(row));
    }
    std::size_t stride = network.widths[0];
    for (const Dense& layer : layers) {
      layer.apply(values.data(), stride, count, next.data());
      values.swap(next);
      stride = layer.stride();
    }
    for (std::size_t i = 0; i < count; ++i, out += data.outputs())
      std::copy_n(&values[i * stride], data.outputs(), out);
  }
}

}  // namespace

std::size_t Network::parameter_count() const {
  std::size_t count = inputs.embedding_parameters();
  for (std::size_t i = 1; i < widths.size(); ++i) count += (std::size_t{widths[i - 1]} + 1) * widths[i];
  return count;
}

std::vector<double> Network::predict(DatasetView data, Rows rows, int threads) const {
  const std::vector<Dense> layers = layers_of(*this);
  const std::size_t outputs = data.outputs();
  std::vector<double> values(rows.size() * outputs);
  internal::in_pieces(rows.size(), 4096, threads, [&](std::size_t first, std::size_t count) {
    predict_rows(*this, layers, data, rows.subspan(first, count), &values[first * outputs]);
    for (std::size_t row = first; row < first + count; ++row) {
      if (data.problem() == Problem::regression) {
        values[row] = std::clamp(scale.mean + scale.deviation * values[row], scale.lowest, scale.highest);
      } else {
        apply_link(Link::softmax, {&values[row * outputs], outputs});
      }
    }
  });
  return values;
}

std::vector<std::byte> Network::write(DatasetView data) const {
  ModelWriter writer(ModelKind::network, data);
  inputs.write(writer);
  writer.whole(widths.size() - 2);
  for (std::size_t i = 1; i + 1 < widths.size(); ++i) writer.whole(widths[i]);
  for (double number : {scale.mean, scale.deviation, scale.lowest, scale.highest}) writer.real(number);
  writer.reals(parameters);
  return std::move(writer).finish();
}

Network Network::read(const PredictRequest& request) {
  ModelReader reader(ModelKind::network, request);
  Network network{Inputs(reader, request.data)};
  network.widths.push_back(network.inputs.width());
  for (std::uint32_t hidden = reader.below(most_layers); hidden > 0; --hidden)
    network.widths.push_back(reader.count());
  network.widths.push_back(request.data.outputs());
  LabelScale& scale = network.scale;
  for (double* number : {&scale.mean, &scale.deviation, &scale.lowest, &scale.highest})
    *number = reader.real<double>();
  network.parameters = reader.reals();
  reader.expect_end();
  ModelReader::require(std::ranges::min(network.widths) > 0 && scale.lowest <= scale.highest &&
                       network.parameters.size() == network.parameter_count());
  return network;
}

}  // namespace rt::learn::learners
