#include "rank.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <rt/collective/calls.hpp>

#include "steps.hpp"

namespace rt::boosting {
namespace {

using Clock = std::chrono::steady_clock;

/// LightGBM turns what its callbacks throw into text, so `has_failed` says what kind of error it was.
learn::Exchange collectives(bool& has_failed) {
  const auto watched = [&has_failed](auto call) {
    return [&has_failed, call](auto... buffers) {
      try {
        call(buffers...);
      } catch (const CollectiveError&) {
        has_failed = true;
        throw;
      }
    };
  };
  return {watched([](auto mine, auto all, auto sizes) { collective::allgather(mine, all, sizes); }),
          watched([](auto sent, auto received) { collective::all_to_all(sent, received); }),
          watched([](auto values) { collective::allreduce(values); })};
}

/// Decides from the scores alone, so all ranks decide alike.
class Stopping {
 public:
  explicit Stopping(const Orders& orders) : orders_(orders) {
    for (const std::vector<double>& scores : orders.start.scores) add(scores);
  }

  void add(const std::vector<double>& scores) {
    ++round_;
    const double merit = orders_.early_stopping > 0 ? learn::merit(orders_.metric, scores.at(1)) : round_;
    if (round_ == 1 || merit > best_merit_) last_gain_ = round_;
    // Accuracy may stand still while the probabilities improve, so of equal rounds the last is kept.
    if (round_ == 1 || merit >= best_merit_) std::tie(best_round_, best_merit_) = std::pair(round_, merit);
  }

  bool is_over() const {
    return round_ >= orders_.rounds || round_ - last_gain_ >= std::max(orders_.early_stopping, 1);
  }
  int round() const { return round_; }
  int best_round() const { return best_round_; }

 private:
  const Orders& orders_;
  int round_ = 0;
  int last_gain_ = 0;
  int best_round_ = 0;
  double best_merit_ = 0;
};

class Rank {
 public:
  Rank(const Orders& orders, const Context& place, const Tell& tell)
      : orders_(orders), place_(place), tell_(tell), stopping_(orders) {}

  void run(const Share& share) {
    start(share);
    const bool reports = place_.rank == 0;
    while (!stopping_.is_over()) {
      if (!booster_->add_round()) {
        notify("training ends after " + counted(stopping_.round(), "round") +
               ", since no split improves the model");
        break;
      }
      const std::vector<double> scores = score();
      stopping_.add(scores);
      if (reports) tell_([&](News& news) { news.scores.push_back(scores); });
      if (reports && !stopping_.is_over() && is_checkpoint_due()) make_checkpoint();
    }
    std::optional<Finished> finished;
    if (reports) finished = {booster_->finish(stopping_.best_round()), stopping_.best_round()};
    tell_([&](News& news) {
      news.finished = std::move(finished);
      news.is_last = true;
    });
  }

  bool has_lost_link() const { return has_lost_link_; }

 private:
  void notify(const std::string& notice) const {
    tell_([&](News& news) { news.notices.push_back(notice); });
  }

  /// Returns how to reach XGBoost's tracker, if there is one.
  std::string meet() const {
    if (place_.group_size == 1) return {};
    // A death is noticed at once, so a rank that is waited for is only slow.
    collective::set_timeout(std::chrono::hours(1));
    if (orders_.booster != learn::BoosterKind::xgboost) return {};
    const std::string address = collective::address();
    std::string tracker = place_.rank == 0 ? learn::start_xgboost_tracker(address, place_.group_size) : "";
    tracker.resize(collective::allreduce(tracker.size(), collective::Op::max));
    collective::broadcast(std::as_writable_bytes(std::span(tracker)));
    return tracker;
  }

  /// XGBoost's NCCL takes one rank a device, so if any two share one, all stay on their CPUs.
  bool may_use_gpu() {
    if (place_.gpu_ids.empty()) return false;
    if (place_.group_size == 1 || orders_.booster != learn::BoosterKind::xgboost) return true;
    const std::array own{std::hash<std::string>()(place_.node + '\n' + place_.gpu_ids.front())};
    std::vector<size_t> devices(static_cast<size_t>(place_.group_size));
    collective::allgather(own, devices);
    std::ranges::sort(devices);
    if (std::ranges::adjacent_find(devices) == devices.end()) return true;
    notify("XGBoost's workers cannot share a GPU, so they train on CPUs; give each a whole one");
    return false;
  }

  void start(const Share& share) {
    const std::string tracker = meet();
    const bool has_gpu = may_use_gpu();
    shape_ = rt::view(share.at(0).at(0).blob);
    for (const std::vector<Piece>& pieces : share) {
      std::vector<View<std::byte>> views;
      std::vector<learn::Slice> slices;
      slices.reserve(pieces.size());
      for (const Piece& piece : pieces)
        slices.push_back({learn::DatasetView(views.emplace_back(rt::view(piece.blob)).span()), piece.first,
                          piece.count, piece.place});
      sets_.emplace_back(slices);
    }
    booster_ =
        start_booster(orders_.booster, {.shape = learn::DatasetView(shape_.span()),
                                        .sets = sets_,
                                        .parameters = orders_.parameters,
                                        .seed = orders_.seed,
                                        .threads = place_.threads,
                                        .has_gpu = has_gpu,
                                        .checkpoint = orders_.start.booster,
                                        .rank = place_.rank,
                                        .ranks = place_.group_size,
                                        .tracker = tracker,
                                        .exchange = collectives(has_lost_link_),
                                        .notify = [this](const std::string& notice) { notify(notice); }});
    next_checkpoint_ = Clock::now() + least_checkpoint_gap;
  }

  std::vector<double> score() {
    std::vector<double> sums;
    for (size_t set = 0; set < sets_.size(); ++set) {
      booster_->predict(set, predictions_);
      const std::vector<double> own =
          tally(orders_.metric, sets_[set].labels, predictions_, sets_[set].weights);
      sums.insert(sums.end(), own.begin(), own.end());
    }
    booster_->sum(sums);
    const size_t each = sums.size() / sets_.size();
    std::vector<double> scores;
    for (size_t at = 0; at < sums.size(); at += each)
      scores.push_back(
          score_of_tally(orders_.metric, predictions_.outputs, std::span(sums).subspan(at, each)));
    return scores;
  }

  bool is_checkpoint_due() const {
    return orders_.checkpoint_rounds ? stopping_.round() % *orders_.checkpoint_rounds == 0
                                     : Clock::now() >= next_checkpoint_;
  }

  void make_checkpoint() {
    const Clock::time_point start = Clock::now();
    std::string bytes = booster_->checkpoint();
    tell_([&](News& news) { news.checkpoint.emplace(stopping_.round(), std::move(bytes)); });
    next_checkpoint_ = start + std::max<Clock::duration>(least_checkpoint_gap, 20 * (Clock::now() - start));
  }

  static constexpr std::chrono::milliseconds least_checkpoint_gap{250};

  const Orders& orders_;
  const Context& place_;
  const Tell& tell_;
  Stopping stopping_;
  bool has_lost_link_ = false;
  View<std::byte> shape_;
  std::vector<learn::LocalRows> sets_;
  std::unique_ptr<learn::Booster> booster_;
  learn::Predictions predictions_;
  Clock::time_point next_checkpoint_;
};

}  // namespace

void run_rank(const Orders& orders, const Share& share, const Context& place, const Tell& tell) {
  const auto fail = [&](const std::string& error, bool is_loss) {
    tell([&](News& news) { std::tie(news.error, news.is_loss) = std::pair(error, is_loss); });
  };
  Rank rank(orders, place, tell);
  try {
    rank.run(share);
  } catch (const ObjectLost& error) {
    fail(first_line(error.what()), true);
  } catch (const CollectiveError& error) {
    fail(first_line(error.what()), true);
  } catch (const learn::LinkError& error) {
    fail(error.what(), true);
  } catch (const std::bad_alloc&) {
    fail("a worker on node " + place.node + " ran out of memory; spread the parts over more nodes", false);
  } catch (const std::exception& error) {
    fail(first_line(error.what()), rank.has_lost_link());
  }
  for (;;) ::pause();
}

}  // namespace rt::boosting
