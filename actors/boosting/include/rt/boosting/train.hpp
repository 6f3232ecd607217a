/// Training on a `Matrix`, and using what comes of it.
#pragma once

#include <rt/boosting/matrix.hpp>
#include <rt/learn/booster.hpp>

namespace rt::boosting {

inline constexpr int max_rounds = 1'000'000;
inline constexpr int max_workers = 512;

/// Rows to score after every round, from `load_like`.
struct Evaluation {
  std::string name;
  Input<Matrix> matrix;
};

/// A finished round, or else a sentence for the user.
struct Report {
  /// Counted from 1. Those since the last checkpoint come again after a worker is lost.
  int round = 0;
  /// On the training rows, and then on each evaluation set.
  std::vector<double> scores{};
  std::string notice{};
};

namespace detail {
class Mailbox;
}

/// Lets any process follow one training.
struct Monitor {
  static Monitor start();

  /// What has happened since the last call, which may be nothing. All is here before the model is ready.
  Ref<std::vector<Report>> take() const;

  Actor<detail::Mailbox> mailbox{};
};

struct TrainOptions {
  learn::BoosterKind booster = learn::BoosterKind::xgboost;
  int rounds = 100;
  /// The booster's own, which keep its defaults unless given, but for a `learning_rate` of 0.1.
  learn::Parameters parameters{};
  std::vector<Evaluation> evaluations{};
  /// Above 0: stop once the first of `evaluations` has not improved for so many rounds, and keep the best
  /// round.
  int early_stopping = 0;
  /// Accuracy for classes and RMSE for regression, unless set.
  std::optional<learn::Metric> metric{};
  uint64_t seed = 0;
  /// Unless set, a node gets one for each of its parts, but no more than its CPUs, or four.
  std::optional<int> workers{};
  /// Unless set, the workers share all CPUs evenly.
  std::optional<double> cpus_per_worker{};
  double gpus_per_worker = 0;
  /// Unless set, checkpoints are made as often as takes a twentieth of the time.
  std::optional<int> checkpoint_rounds{};
  /// How often to carry on after a worker or a node is lost, with no new checkpoint in between.
  int retries = 3;
  /// Of its run on the dashboard. The default is the booster's name, numbered from the second on.
  std::string name{};
  Monitor monitor{};
  /// Runs the workers in these reserved bundles: one in each, with 1 CPU, unless the options above say
  /// otherwise.
  Placement placement{};
  /// For rt's own use, and always last.
  rt::detail::CoAwaitGuard guard{};
};

/// One set's score after each round.
struct Curve {
  std::string name;
  std::vector<double> scores{};
};

struct Model {
  /// For `learn::Predictor`.
  learn::Ensemble trees;
  learn::NativeModel native{};
  learn::Metric metric = learn::Metric::accuracy;
  /// "train", and then each evaluation set. After early stopping it goes on past `rounds`.
  std::vector<Curve> history{};
  /// How many rounds the model has.
  int rounds = 0;
  int workers = 0;
  /// What the user should be told, each once.
  std::vector<std::string> notices{};
};

/// Throws at once if an option or a parameter makes no sense. Cancelling the ref ends the workers.
Ref<Model> train(const Input<Matrix>& matrix, const TrainOptions& options = {});

/// For each row, part after part. Each part is predicted on its own node.
Ref<learn::Predictions> predict(const Input<Model>& model, const Input<Matrix>& matrix);

/// The score on labelled rows, by the model's own metric unless another is given.
Ref<double> evaluate(const Input<Model>& model, const Input<Matrix>& matrix,
                     std::optional<learn::Metric> metric = {});

/// Writes a folder, or s3://BUCKET/PATH, that `rt predict` opens. The booster's own file is in it too.
inline void save(const Model& model, const std::string& folder) {
  learn::save_model(model.trees, model.native, folder);
}

}  // namespace rt::boosting
