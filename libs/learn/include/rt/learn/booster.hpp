// One rank of a data-parallel booster: it has some of the rows, and grows the same trees as the other ranks.
// The libraries keep their links in thread-local state, so a rank needs a thread, and a process, of its own.
#pragma once

#include <rt/learn/ensemble.hpp>
#include <rt/learn/portfolio.hpp>

#include <functional>
#include <memory>

namespace rt::learn {

enum class BoosterKind : std::uint8_t { xgboost, lightgbm };

/// "XGBoost" or "LightGBM".
std::string_view to_string(BoosterKind kind);

/// The reverse, in any case. Throws an `Error` that lists the names.
BoosterKind parse_booster(std::string_view name);

/// The parameters under their main names. Throws an `Error` that names one that is unknown, has a bad value
/// or does not suit `problem`.
Parameters check_parameters(BoosterKind kind, const Parameters& given, std::optional<Problem> problem = {});

/// Whether either booster has a parameter of that name.
bool is_parameter(std::string_view name);

/// Consecutive rows of a dataset.
struct Slice {
  DatasetView data;
  std::size_t first = 0;
  std::size_t count = 0;
  /// How many rows of the whole table come before them.
  std::size_t place = 0;
};

/// A rank's rows of one table, in one piece.
struct LocalRows {
  explicit LocalRows(std::span<const Slice> slices);

  std::size_t rows() const { return labels.size(); }

  /// Row after row.
  std::vector<float> values;
  std::vector<double> labels;
  /// One for each row, or none.
  std::vector<float> weights;
  /// By the place of each slice in the whole table, its first row here and its count.
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> places;
};

/// How LightGBM's ranks reach each other. All have a block for each rank, in order of rank.
struct Exchange {
  std::function<void(std::span<const std::byte> mine, std::span<std::byte> all,
                     std::span<const std::size_t> sizes)>
      allgather{};
  /// The blocks are of one size.
  std::function<void(std::span<const std::byte> sent, std::span<std::byte> received)> all_to_all{};
  std::function<void(std::span<double>)> sum{};
};

struct BoosterRequest {
  /// Any dataset of the schema, which must outlive the booster.
  DatasetView shape;
  /// The training rows, of which there are some, and then those of each evaluation set, which may be none.
  /// Their `values` are taken.
  std::span<LocalRows> sets{};
  /// From `check_parameters`.
  Parameters parameters{};
  std::uint64_t seed = 0;
  int threads = 1;
  bool has_gpu = false;
  /// From `Booster::checkpoint`, to carry on from; or empty.
  std::string_view checkpoint{};
  int rank = 0;
  int ranks = 1;
  /// From `start_xgboost_tracker`, for more than one rank of XGBoost.
  std::string tracker{};
  Exchange exchange{};
  std::function<void(std::string)> notify = [](const std::string&) {};
};

/// XGBoost has lost its link to another rank.
class LinkError : public Error {
 public:
  using Error::Error;
};

/// Every rank makes the same calls in the same order, but for `checkpoint` and `finish`.
class Booster {
 public:
  virtual ~Booster() = default;

  /// False if no tree could be grown, so that the round does not count.
  virtual bool add_round() = 0;
  /// Of this rank's rows of one of `BoosterRequest::sets`.
  virtual void predict(std::size_t set, Predictions& predictions) = 0;
  /// Adds up the ranks' `values`, with the same result on each.
  virtual void sum(std::span<double> values) = 0;

  virtual std::string checkpoint() = 0;

  struct Result {
    /// For the learner that has the booster's name.
    FoldModel trees;
    NativeModel native{};
  };
  /// The model of the first `rounds` rounds.
  virtual Result finish(int rounds) = 0;
};

/// Returns once all ranks have met.
std::unique_ptr<Booster> start_booster(BoosterKind kind, const BoosterRequest& request);

/// Starts the tracker through which XGBoost's ranks meet, at an IP address of this host. It lasts as long as
/// the process.
std::string start_xgboost_tracker(const std::string& address, int ranks);

}  // namespace rt::learn
