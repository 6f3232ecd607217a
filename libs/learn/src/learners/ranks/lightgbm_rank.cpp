#include "learners/lightgbm/lightgbm_library.hpp"
#include "learners/lightgbm/lightgbm_parameters.hpp"
#include "learners/lightgbm/lightgbm_text.hpp"
#include "learners/ranks/lightgbm_network.hpp"
#include "learners/ranks/ranks.hpp"

#include <algorithm>

namespace rt::learn::learners {
namespace {

class LightGbmRank : public Booster {
 public:
  explicit LightGbmRank(const BoosterRequest& request)
      : shape_(request.shape), exchange_(request.exchange), is_alone_(request.ranks == 1) {
    if (request.has_gpu)
      request.notify(
          "data-parallel LightGBM cannot use the GPU it was granted, so it trains on CPUs; ask for no GPU");
    library_.check(library_.set_max_threads(request.threads));
    const LabelSums sums(request.sets[0], *this);
    Parameters given = request.parameters;
    given.emplace("feature_pre_filter", "false");
    const auto as_text = [&] {
      return lightgbm_parameters(given, shape_, sums.rows, request.seed, request.threads);
    };
    parameters_ = as_text();
    if (!request.checkpoint.empty()) load(std::string(request.checkpoint));
    // Binning must come before the network, or LightGBM would share it out.
    const Handle bins = library_.make_dataset(sample_all_rows(request.sets[0], sums, *this),
                                              shape_.features(), parameters_, nullptr);
    for (LocalRows& set : request.sets) add_dataset(set, datasets_.empty() ? bins.get() : datasets_[0].get());
    library_.set_field(datasets_[0].get(), "weight", relative_weights(request.sets[0], sums));
    if (!is_alone_) {
      join_lightgbm_network(exchange_, request.rank, request.ranks);
      given.insert({{"tree_learner", "data"}, {"num_machines", std::to_string(request.ranks)}});
    }
    create_booster(as_text());
  }

  /// A try that finds no split adds no tree, unless it is the first. With random features, the next may find
  /// one.
  bool add_round() override {
    constexpr int most_tries = 10;
    for (int tries = 0; tries < most_tries; ++tries) {
      int is_stuck = 0;
      library_.check(library_.booster_update(booster_.get(), &is_stuck));
      if (is_stuck != 0 && rounds_ > 0) continue;
      ++rounds_;
      return true;
    }
    return false;
  }

  void predict(std::size_t set, Predictions& predictions) override {
    // The booster has only those sets that have rows.
    const auto index =
        std::count_if(rows_.begin(), rows_.begin() + set, [](std::size_t rows) { return rows > 0; });
    library_.predict(booster_.get(), index, rows_[set], shape_, predictions);
  }

  void sum(std::span<double> values) override {
    if (!is_alone_) exchange_.sum(values);
  }

  std::string checkpoint() override { return library_.save(booster_.get(), rounds_, shape_); }

  Result finish(int rounds) override {
    std::string text = library_.save(booster_.get(), rounds, shape_);
    return {{"all", convert_lightgbm(text, shape_)}, {"lightgbm.txt", std::move(text)}};
  }

 private:
  using Handle = LightGbmLibrary::Handle;

  void load(const std::string& checkpoint) {
    void* earlier = nullptr;
    library_.check(library_.booster_load(checkpoint.c_str(), &rounds_, &earlier));
    earlier_.reset(earlier);
  }

  void add_dataset(LocalRows& set, void* reference) {
    const std::vector<float> values = std::move(set.values);
    rows_.push_back(set.rows());
    if (set.rows() == 0) return;
    void* dataset =
        datasets_.emplace_back(library_.make_dataset(values, shape_.features(), parameters_, reference))
            .get();
    library_.set_field(dataset, "label", std::vector<float>(set.labels.begin(), set.labels.end()));
    if (!earlier_) return;
    const std::vector<double> scores = earlier_scores(values, set.rows());
    library_.check(library_.dataset_set_field(dataset, "init_score", scores.data(), scores.size(),
                                              LightGbmLibrary::float64));
  }

  /// The checkpoint's sums, class after class.
  std::vector<double> earlier_scores(std::span<const float> values, std::size_t rows) const {
    constexpr int raw_scores = 1;
    const std::size_t outputs = raw_outputs(shape_);
    std::vector<double> by_row(rows * outputs);
    std::int64_t count = 0;
    library_.check(library_.booster_predict(earlier_.get(), values.data(), LightGbmLibrary::float32, rows,
                                            shape_.features(), LightGbmLibrary::row_major, raw_scores, 0, -1,
                                            "verbosity=-1", &count, by_row.data()));
    std::vector<double> by_class(by_row.size());
    for (std::size_t at = 0; at < by_row.size(); ++at)
      by_class[at % outputs * rows + at / outputs] = by_row[at];
    return by_class;
  }

  void create_booster(const std::string& parameters) {
    void* booster = nullptr;
    library_.check(library_.booster_create(datasets_[0].get(), parameters.c_str(), &booster));
    booster_.reset(booster);
    if (earlier_) library_.check(library_.booster_merge(booster, earlier_.get()));
    earlier_.reset();
    for (const Handle& set : std::span(datasets_).subspan(1))
      library_.check(library_.booster_add_validation(booster, set.get()));
  }

  const LightGbmLibrary& library_ = LightGbmLibrary::get();
  DatasetView shape_;
  Exchange exchange_;
  bool is_alone_;
  std::string parameters_;
  std::vector<Handle> datasets_;
  std::vector<std::size_t> rows_;
  Handle earlier_{nullptr, library_.booster_free};
  Handle booster_{nullptr, library_.booster_free};
  int rounds_ = 0;
};

}  // namespace

std::unique_ptr<Booster> start_lightgbm_rank(const BoosterRequest& request) {
  return std::make_unique<LightGbmRank>(request);
}

}  // namespace rt::learn::learners
