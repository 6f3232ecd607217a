#pragma once

#include <map>

#include "plan.hpp"

namespace rt::federated {

/// A client to play in this round.
struct Turn {
  uint32_t client = 0;
  Stretch samples;
  bool is_stale = false;
};

struct Call {
  int64_t round = 0;
  double rate = 0;
  /// These bring the weights near 1: the mean samples of the round's clients, and the last round's loss.
  double usual_samples = 1;
  double usual_loss = 0;
};

/// What some workers' clients have done.
struct Harvest {
  Sum fresh{};
  Sum stale{};
  /// Each client's, if its update was added.
  std::vector<std::pair<uint32_t, Tally>> tallies{};
  int64_t upload_bytes = 0;
  /// Each worker's seconds of training, and of all else that it did for the round.
  std::vector<std::pair<double, double>> seconds{};

  void add(Harvest other, const Arithmetic& arithmetic);
};

struct Introduction {
  std::string node;
  std::vector<int64_t> layers;
  std::string notice;
};

/// The actor that plays clients. It keeps nothing from one call to the next that could change a result.
class Worker {
 public:
  explicit Worker(Kit kit);

  Introduction introduce() const { return {context().node, arithmetic_.layers, model_->notice()}; }
  /// Until another call has used the model, these are the same in every worker.
  std::vector<float> current_weights() const;

  Harvest play(std::span<const float> weights, const Call& call, const std::vector<Turn>& turns);
  /// Adds up the harvests of a node's workers.
  Harvest merge(const std::vector<Ref<Harvest>>& harvests) const;
  std::vector<Tally> evaluate(std::span<const float> weights, const std::vector<Stretch>& parts);
  std::vector<float> replay(std::span<const float> weights, Stretch samples, int64_t round);
  std::string save(std::span<const float> weights) const;

 private:
  struct Opened {
    View<float> numbers;
    View<uint8_t> bytes;
    View<int32_t> labels;
  };

  Samples samples_of(const Stretch& stretch);
  double weigh(const Client& client, const Call& call, std::span<float> update) const;
  /// False if the update cannot be added.
  bool submit(const Client& client, const Call& call, std::vector<float>& update, Sum& sum,
              int64_t& upload_bytes) const;

  Kit kit_;
  std::unique_ptr<Model> model_;
  Arithmetic arithmetic_;
  std::map<uint32_t, Opened> shards_;
};

}  // namespace rt::federated
