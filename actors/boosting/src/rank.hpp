/// What one worker does from its start to the last round.
#pragma once

#include <rt/learn/booster.hpp>
#include <rt/rt.hpp>

namespace rt::boosting {

/// For each round, the score on each set.
using Scores = std::vector<std::vector<double>>;

struct Checkpoint {
  std::string booster{};
  Scores scores{};
};

/// What all ranks are told.
struct Orders {
  learn::BoosterKind booster = learn::BoosterKind::xgboost;
  learn::Parameters parameters{};
  learn::Metric metric = learn::Metric::accuracy;
  uint64_t seed = 0;
  int rounds = 0;
  int early_stopping = 0;
  std::optional<int> checkpoint_rounds{};
  Checkpoint start{};
};

struct Piece {
  Ref<std::vector<std::byte>> blob;
  size_t first = 0;
  size_t count = 0;
  /// How many rows of the matrix come before them.
  size_t place = 0;
};

/// A rank's pieces of the training rows, and then of each evaluation set.
using Share = std::vector<std::vector<Piece>>;

struct Finished {
  learn::Booster::Result model;
  int rounds = 0;
};

/// What has happened since a rank was last asked. Only rank 0 tells of rounds, checkpoints and the model.
struct News {
  Scores scores{};
  std::vector<std::string> notices{};
  /// The booster after so many rounds.
  std::optional<std::pair<int, std::string>> checkpoint{};
  std::optional<Finished> finished{};
  /// Whether the rank has done its rounds.
  bool is_last = false;
  std::optional<std::string> error{};
  /// Whether the error is that a part or a link has gone.
  bool is_loss = false;
};

/// Lets a function change the news.
using Tell = std::function<void(const std::function<void(News&)>&)>;

/// Trains, tells how it went, and then sleeps until the process ends. Were its links closed at an error, the
/// other ranks would fail too, and hide the cause.
[[noreturn]] void run_rank(const Orders& orders, const Share& share, const Context& place, const Tell& tell);

}  // namespace rt::boosting
