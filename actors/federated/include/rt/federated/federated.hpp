/// Federated simulation: a server, and workers that play its clients. docs/federated.md is the guide.
///
///     Result result = run(load({.train = "/usr/share/datasets/fashion-mnist"}), {.rounds = 100});
#pragma once

#include <functional>
#include <rt/federated/data.hpp>
#include <rt/federated/settings.hpp>
#include <rt/rt.hpp>

namespace rt::federated {

/// A client that has just trained.
struct Client {
  uint32_t id = 0;
  int64_t round = 0;
  int64_t samples = 0;
  /// The mean over its batches.
  double loss = 0;
};

/// A strategy of your own. Each is a function of the job, or a lambda with no captures, and may be left out.
struct Strategy {
  /// On the worker. It may change the update, which is the old weights less the new, and returns the client's
  /// weight. Weights should be near 1, since the sum is in fixed point. Under privacy the weight scales the
  /// update before that is clipped.
  double (*on_client)(const Client& client, std::span<float> update) = nullptr;
  /// On the server. It may change the mean update before the optimiser takes it.
  void (*on_server)(int64_t round, std::span<const float> weights, std::span<float> mean) = nullptr;
};

struct Scores {
  double loss = 0;
  double accuracy = 0;
};

/// Of one round. The first four add up to its time, less evaluation.
struct Timing {
  /// A worker's mean time on its clients, and then until the slowest has finished.
  double training = 0;
  double waiting = 0;
  /// Sending the weights and the sums.
  double transfer = 0;
  /// Clipping, noise, encoding, summing, the server's step and its replay.
  double aggregation = 0;
  double evaluation = 0;
};

struct Round {
  /// From 1; 0 is the evaluation at the start.
  int64_t number = 0;
  /// Those whose update came, now or late; those that dropped out; and those whose update was not finite or
  /// was too large to sum.
  int64_t clients = 0;
  int64_t dropped = 0;
  int64_t diverged = 0;
  std::optional<double> train_loss{};
  std::optional<Scores> validation{};
  std::optional<Scores> test{};
  bool fell_back = false;
  /// So far, at the settings' delta: against one who sees the models, and against the server for the client
  /// that has taken part most.
  std::optional<double> epsilon{};
  std::optional<double> local_epsilon{};
  /// What the clients' updates take as they are encoded, and what the server really received.
  int64_t upload_bytes = 0;
  int64_t sent_bytes = 0;
  Timing seconds{};
};

struct Options {
  ModelSpec model{};
  /// In place of `model`: a function of the job.
  std::unique_ptr<Model> (*make_model)(const Task&) = nullptr;
  Strategy strategy{};
  /// Unless set, one for each CPU of the cluster, but no more than a round has clients.
  std::optional<int> workers{};
  double cpus_per_worker = 1;
  /// Unless set, the workers share the cluster's GPUs evenly.
  std::optional<double> gpus_per_worker{};
  /// A folder for the model, the metrics and the checkpoint.
  std::string out{};
  /// Unless set, it goes on from a checkpoint of the same simulation if there is one. True insists on that.
  std::optional<bool> resume{};
  /// Of its run on the dashboard.
  std::string name = "federate";
  /// These are called on the thread that called `run`. Unless set, they print to standard error.
  std::function<void(const Round&)> on_round{};
  std::function<void(const std::string&)> on_notice{};
  /// Asked ten times a second. Once it says yes, the last whole round is saved and `run` returns.
  std::function<bool()> should_stop{};
};

struct Result {
  std::vector<float> weights{};
  /// What `Model::save` gave. Empty if the run was stopped.
  std::string model_file{};
  std::vector<Round> rounds{};
  int64_t clients = 0;
  int workers = 0;
  double delta = 0;

  /// Of the last round that was tested.
  std::optional<Scores> test() const;
  std::string summary() const;
  /// A row, or an element of `rounds`, for each round.
  std::string csv() const;
  std::string json() const;
};

/// One line for a terminal.
std::string describe(const Round& round, const Settings& settings);

/// With one thread a worker and one kind of processor, the model depends only on the data and the settings:
/// not on the workers, on which of them died, or on how often the run was resumed.
Result run(Data data, const Settings& settings, const Options& options = {});

}  // namespace rt::federated
