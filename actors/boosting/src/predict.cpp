#include <rt/boosting/train.hpp>

#include "parts.hpp"

namespace rt::boosting {
namespace {

struct Predicted {
  learn::Predictions predictions;
  std::vector<double> labels{};
  std::vector<float> weights{};
};

Outcome<Predicted> predict_part(std::span<const std::byte> blob, const std::vector<learn::Bag>& trees,
                                bool with_labels) {
  return outcome_of([&] {
    const learn::DatasetView data(blob);
    Predicted predicted{learn::predict(trees, data)};
    if (with_labels) {
      predicted.labels.assign(data.labels().begin(), data.labels().end());
      predicted.weights.assign(data.weights().begin(), data.weights().end());
    }
    return predicted;
  });
}

Predicted predict_parts(const Model& model, Matrix matrix, bool with_labels) {
  if (matrix.schema != model.trees.schema)
    throw InvalidArgument(name_of(matrix.search) +
                          " is not encoded as the model's training rows; load it with load_like");
  const Ref<std::vector<learn::Bag>> trees = rt::put(model.trees.bags);
  return despite_losses([&](bool is_repeat) {
    restore(matrix, is_repeat);
    const Sites sites;
    Steps<Predicted> steps(sites);
    for (const Part& part : matrix.parts)
      steps.add(sites.without_waiting(part.node).remote<predict_part>(part.blob, trees, with_labels));
    const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
    Predicted all;
    while (steps.has_next()) {
      const Predicted part = steps.next();
      all.predictions.outputs = part.predictions.outputs;
      append(all.predictions.values, part.predictions.values);
      append(all.labels, part.labels);
      append(all.weights, part.weights);
    }
    return all;
  });
}

learn::Predictions lead_predict(const Model& model, const Matrix& matrix) {
  return predict_parts(model, matrix, false).predictions;
}

double lead_evaluate(const Model& model, const Matrix& matrix, std::optional<learn::Metric> metric) {
  check_labelled(matrix);
  check_metric(metric.value_or(model.metric), matrix.schema.problem);
  const Predicted all = predict_parts(model, matrix, true);
  return score(metric.value_or(model.metric), all.labels, all.predictions, all.weights);
}

}  // namespace

Ref<learn::Predictions> predict(const Input<Model>& model, const Input<Matrix>& matrix) {
  return leader("boosting::predict").remote<lead_predict>(model.ref, matrix.ref);
}

Ref<double> evaluate(const Input<Model>& model, const Input<Matrix>& matrix,
                     std::optional<learn::Metric> metric) {
  return leader("boosting::evaluate").remote<lead_evaluate>(model.ref, matrix.ref, metric);
}

}  // namespace rt::boosting
