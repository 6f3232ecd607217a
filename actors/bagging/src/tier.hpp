/// Models that train on the same rows, and what has come of their folds.
#pragma once

#include <memory>

#include "board.hpp"
#include "deadline.hpp"

namespace rt::bagging {

/// What all tiers of one training share.
struct Session {
  learn::Metric metric;
  Board board;
  int retries = 3;
  /// Whether a model that fails ends the training, or only its own part in it.
  bool ends_on_failure = true;
  std::optional<double> time_limit{};
  std::unique_ptr<learn::FoldCache> cache{};
  /// Of all finished folds.
  size_t model_bytes = 0;
  double saved_bytes_a_second = 400e6;
  /// If it has a reservation, the folds stay in that.
  Placement placement{};

  /// Less what saving the models may take.
  double seconds_until(Deadline deadline) const;
};

/// The metric to train for. Throws if it, or the test data, does not suit `data`.
learn::Metric checked_metric(std::optional<learn::Metric> given, const learn::Dataset& data,
                             const learn::Dataset* test);

/// A dataset in the object store, or none.
class Rows {
 public:
  explicit Rows(const detail::Blob& blob = {}) : ref_(rt::put(blob)), bytes_(rt::view(ref_)) {}
  explicit Rows(const learn::Dataset* data) : Rows(data != nullptr ? Rows(data->blob) : Rows()) {}

  explicit operator bool() const { return !bytes_.empty(); }
  const Ref<detail::Blob>& ref() const { return ref_; }
  std::span<const std::byte> bytes() const { return bytes_.span(); }
  learn::DatasetView view() const { return learn::DatasetView(bytes()); }

 private:
  Ref<detail::Blob> ref_;
  View<std::byte> bytes_;
};

class Tier {
 public:
  /// Takes from the cache every fold that it has.
  Tier(Session& session, Rows data, Rows test, std::vector<Entrant> entrants, detail::Hire hire);
  Tier(const Tier&) = delete;

  Session& session() const { return session_; }
  const Rows& data() const { return data_; }
  const Rows& test() const { return test_; }
  std::span<Entrant> entrants() { return entrants_; }
  std::span<const Entrant> entrants() const { return entrants_; }
  std::vector<const Entrant*> complete() const;
  learn::Goal goal() const { return {session_.metric, data_.view().labels(), data_.view().weights()}; }
  /// Nothing without labelled test rows.
  std::optional<double> test_score(const learn::Predictions& predictions, double threshold) const;

  std::vector<detail::Member> hire(const rt::Options& bundle, int size) const {
    return hire_(bundle, size, data_.ref(), test_.ref());
  }

  /// Records a fold that has just been trained.
  void accept(Entrant& entrant, learn::FoldResult result);
  /// Fills in the counts, and passes it on.
  void tell(const Entrant& entrant, Progress progress) const;

  /// The finished folds' models, in the order in which they are averaged.
  std::vector<learn::FoldModel> models_of(const Entrant& entrant) const;

 private:
  std::string key_of(const Entrant& entrant, const learn::Fold& fold, bool was_cut_short) const;
  bool resume(Entrant& entrant, const learn::Fold& fold);
  void record(Entrant& entrant, learn::FoldResult result, std::string key);

  Session& session_;
  Rows data_;
  Rows test_;
  std::vector<Entrant> entrants_;
  detail::Hire hire_;
  std::string rows_digest_;
};

}  // namespace rt::bagging
