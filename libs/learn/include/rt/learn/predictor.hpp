#pragma once

#include <rt/learn/ensemble.hpp>

#include <string>
#include <vector>

namespace rt::learn {

struct PredictorOptions {
  /// A row of the leaderboard whose model was stored, to use in place of the ensemble.
  std::string model{};
  /// 0 takes every core that the process may run on.
  int threads = 0;
};

/// An answer for each row of a table.
struct Answers {
  /// The class as the training table spelled it, or the number.
  std::vector<std::string> labels;
  Predictions predictions{};
  /// What was guessed, matched loosely or never seen in training, a sentence each. Show them to the user.
  std::vector<std::string> notices{};
};

/// A trained model, ready to answer. It needs no cluster, and any number of threads may share it.
class Predictor {
 public:
  /// Loads a folder, or s3://BUCKET/PATH.
  explicit Predictor(const std::string& folder, const PredictorOptions& options = {});
  explicit Predictor(Ensemble model, int threads = 0);

  const Ensemble& model() const { return model_; }

  /// Reads a file as the training file was read. `options` adds to that, or overrides it.
  Answers predict_file(const std::string& path, const table::CsvOptions& options = {}) const;
  /// The same for the parts of one table.
  Answers predict_files(std::span<const std::string> paths, const table::CsvOptions& options = {}) const;

  /// Columns match by name. The label's may be absent; a missing feature is an `Error` that names it.
  Answers predict(table::TableView table) const;

 private:
  int threads_;
  Ensemble model_;
};

}  // namespace rt::learn
