/// All that decides what a simulation learns. docs/federated.md has each setting's name in a file.
#pragma once

#include <optional>
#include <rt/federated/model.hpp>
#include <rt/federated/privacy.hpp>

namespace rt::federated {

/// The server's. It takes the clients' mean update for a gradient.
struct Optimizer {
  enum class Kind : uint8_t { sgd, adam, adamw, adamax, yogi, lamb };
  Kind kind = Kind::sgd;
  double rate = 1;
  double momentum = 0;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0;
};

/// Of the server's rate, over the rounds.
struct Schedule {
  enum class Kind : uint8_t { constant, step, milestones, ramp, plateau, cosine };
  Kind kind = Kind::constant;
  /// The rate is multiplied by this each `period` rounds, at each of the `milestones`, or when over `period`
  /// validations in a row bring no gain.
  double gamma = 0.1;
  int64_t period = 1;
  /// For a ramp there are three: it rises to the optimiser's rate until the first, and decays from the second
  /// to `floor` at the third. A cosine falls to `floor` over `period` rounds.
  std::vector<int64_t> milestones{};
  double floor = 0;
};

struct Privacy {
  /// Each client adds noise of deviation sqrt(2 ln(1.25 / delta)) * clip / epsilon.
  bool is_local = false;
  /// The server adds noise of deviation sigma * clip to the sum.
  bool is_global = false;
  /// The longest that an update may be.
  double clip = 1;
  double epsilon = 1;
  double sigma = 1;
  double delta = 1e-5;

  bool is_on() const { return is_local || is_global; }
  double local_deviation() const;
};

struct Quantisation {
  /// Of each number that is sent, from 1 to 16. 0 sends floats.
  int32_t bits = 0;
  /// This share of each layer's numbers, the smallest, is not sent.
  double sparsity = 0;
};

struct Settings {
  int64_t rounds = 100;
  int64_t clients_per_round = 10;
  Sampling sampling = Sampling::fixed;
  /// Its seed is not used. FedProx is a `mu` above 0.
  Lesson client{};
  /// Clients weigh by their samples; or with this set, as in DGA, by exp(-beta * their training loss).
  std::optional<double> softmax_beta{};
  Optimizer optimizer{};
  Schedule schedule{};
  /// The chances that a sampled client never answers, and that its update comes a round late.
  double drop_chance = 0;
  double stale_chance = 0;
  Privacy privacy{};
  Quantisation quantisation{};
  /// After each round, the model is trained so on the server's own data.
  std::optional<Lesson> replay{};
  /// In rounds. The last round is always tested.
  int64_t validate_every = 10;
  int64_t test_every = 10;
  bool validates_at_start = false;
  bool tests_at_start = false;
  /// Whether the best model is that of the highest validation accuracy, and not of the lowest loss.
  bool judges_by_accuracy = false;
  /// After a validation that brings no gain: whether to go back to the best model, and what the clients' rate
  /// is multiplied by.
  bool falls_back = false;
  double client_rate_decay = 1;
  uint64_t seed = 0;

  bool needs_validation() const {
    return falls_back || client_rate_decay != 1 || schedule.kind == Schedule::Kind::plateau;
  }
  /// Throws `InvalidArgument` if they make no sense.
  void check() const;
};

}  // namespace rt::federated
