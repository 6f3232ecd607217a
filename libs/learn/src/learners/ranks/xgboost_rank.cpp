#include "learners/ranks/ranks.hpp"
#include "learners/xgboost/binned_matrix.hpp"
#include "learners/xgboost/xgboost_text.hpp"
#include "messages.hpp"

#include <algorithm>
#include <chrono>
#include <climits>
#include <cmath>
#include <future>
#include <thread>

namespace rt::learn {
namespace learners {
namespace {

/// XGBoost prints each rank's arrival whatever its verbosity. Both settings are for the calling thread.
const XgBoostLibrary& silent_xgboost() {
  const XgBoostLibrary& library = XgBoostLibrary::get();
  library.check(library.configure(R"({"verbosity":0})"));
  library.check(library.set_log([](const char*) {}));
  return library;
}

class XgBoostRank : public Booster {
 public:
  explicit XgBoostRank(const BoosterRequest& request) : shape_(request.shape), is_alone_(request.ranks == 1) {
    if (!is_alone_) join(request);
    const LabelSums sums(request.sets[0], *this);
    for (std::size_t feature = 0; feature < shape_.features(); ++feature)
      types_.push_back(shape_.category_count(feature) > 0 ? "c" : "q");
    std::vector<void*> handles;
    for (LocalRows& set : request.sets) handles.push_back(add_matrix(set, request, sums));
    library_.set_numbers(handles[0], "label", {request.sets[0].labels.begin(), request.sets[0].labels.end()},
                         1);
    library_.set_numbers(handles[0], "weight", relative_weights(request.sets[0], sums), 1);

    void* booster = nullptr;
    library_.check(library_.booster_create(handles.data(), handles.size(), &booster));
    booster_.reset(booster);
    if (!request.checkpoint.empty())
      library_.check(library_.booster_load(booster, request.checkpoint.data(), request.checkpoint.size()));
    library_.check(library_.booster_rounds(booster, &rounds_));
    for (const auto& [name, value] : settle_parameters(request, sums.mean_label))
      library_.check(library_.booster_set_parameter(booster, name.c_str(), value.c_str()));
  }

  bool add_round() override {
    library_.check(library_.booster_update(booster_.get(), rounds_++, matrices_[0].get()));
    return true;
  }

  void predict(std::size_t set, Predictions& predictions) override {
    library_.predict(booster_.get(), matrices_[set].get(), rows_[set], shape_, predictions);
  }

  void sum(std::span<double> values) override {
    constexpr int of_doubles = 2, by_adding = 2;
    if (!is_alone_) library_.check(library_.allreduce(values.data(), values.size(), of_doubles, by_adding));
  }

  std::string checkpoint() override { return save(booster_.get(), R"({"format":"ubj"})"); }

  Result finish(int rounds) override {
    const XgBoostLibrary::Handle kept = library_.first_rounds(booster_.get(), rounds, types_);
    return {{"all", convert_xgboost(library_.dump(kept.get()), shape_, finish_)},
            {"xgboost.json", save(kept.get(), R"({"format":"json"})")}};
  }

 private:
  void join(const BoosterRequest& request) {
    // The tracker gives out ranks by these ids, which it sorts as text.
    const std::string id = std::to_string(1'000'000 + request.rank);
    const std::string_view fields = std::string_view(request.tracker).substr(1);
    library_.check(library_.communicator_start(
        cat({R"({"dmlc_communicator":"rabit","dmlc_task_id":")", id, "\",", fields}).c_str()));
  }

  void* add_matrix(LocalRows& set, const BoosterRequest& request, const LabelSums& sums) {
    const auto given = [&](const char* name, const char* otherwise) {
      return request.parameters.contains(name) ? request.parameters.at(name) : otherwise;
    };
    // The other method bins anew in every round.
    if (matrices_.empty() && given("tree_method", "hist") == "hist") {
      const Binning binning{types_, given("max_bin", "256"), request.threads};
      const XgBoostLibrary::Handle bins = find_bins(sample_all_rows(set, sums, *this), binning);
      matrices_.push_back(make_binned_matrix(set.values, binning, bins.get()));
    } else {
      matrices_.push_back(library_.make_matrix(set.values, types_));
    }
    set.values = std::vector<float>();
    rows_.push_back(set.rows());
    return matrices_.back().get();
  }

  XgBoostLibrary::Handle find_bins(std::vector<float> sample, const Binning& binning) const {
    // XGBoost has a bin for each category up to the highest that it sees.
    for (std::size_t feature = 0; feature < shape_.features(); ++feature) {
      const std::size_t categories = shape_.category_count(feature);
      sample.push_back(categories > 0 ? static_cast<float>(categories - 1) : NAN);
    }
    // To any other thread, XGBoost has no other ranks.
    return std::async(std::launch::async,
                      [&] {
                        silent_xgboost();
                        return make_binned_matrix(sample, binning, nullptr);
                      })
        .get();
  }

  /// Also settles `finish_`. The start is given, since how XGBoost estimates it changes between its releases.
  Parameters settle_parameters(const BoosterRequest& request, double mean_label) {
    Parameters all = request.parameters;
    const Problem problem = shape_.problem();
    const std::string& objective = all.emplace("objective", xgboost_objective(problem)).first->second;
    const Link link = link_of_xgboost(objective);
    double start = problem == Problem::multiclass ? 0.5 : mean_label;
    if (link != Link::identity) start = std::max(start, 1e-6);
    if (link == Link::logistic) start = std::min(start, 1 - 1e-6);
    start = static_cast<float>(start);
    const double base = link == Link::logistic      ? std::log(start / (1 - start))
                        : link == Link::exponential ? std::log(start)
                                                    : start;
    finish_ = {link, std::vector<double>(raw_outputs(shape_), base)};
    if (problem == Problem::multiclass) all.emplace("num_class", std::to_string(shape_.outputs()));
    if (request.checkpoint.empty()) all.emplace("base_score", number_text(start));
    // The rate is that of the built-in model, and LightGBM's.
    all.insert({{"learning_rate", "0.1"},
                {"tree_method", "hist"},
                {"seed", std::to_string(request.seed % INT_MAX)},
                // A round then draws the same rows and columns when it is repeated from a checkpoint.
                {"seed_per_iteration", "true"},
                {"nthread", std::to_string(std::max(request.threads, 1))}});
    if (request.has_gpu && all_can_use_gpu(request)) all.emplace("device", "cuda");
    return all;
  }

  /// Ranks on a GPU and ranks on CPUs would wait for each other in different calls.
  bool all_can_use_gpu(const BoosterRequest& request) {
    double unable = library_.can_use_gpu(request.notify) ? 0 : 1;
    sum({&unable, 1});
    return unable == 0;
  }

  std::string save(void* booster, const char* format) const {
    std::uint64_t size = 0;
    const char* bytes = nullptr;
    library_.check(library_.booster_save(booster, format, &size, &bytes));
    return {bytes, size};
  }

  const XgBoostLibrary& library_ = silent_xgboost();
  DatasetView shape_;
  bool is_alone_;
  std::vector<const char*> types_;
  std::vector<XgBoostLibrary::Handle> matrices_;
  std::vector<std::size_t> rows_;
  XgBoostLibrary::Handle booster_{nullptr, library_.booster_free};
  Finish finish_;
  int rounds_ = 0;
};

}  // namespace

std::unique_ptr<Booster> start_xgboost_rank(const BoosterRequest& request) {
  return std::make_unique<XgBoostRank>(request);
}

}  // namespace learners

std::string start_xgboost_tracker(const std::string& address, int ranks) {
  const learners::XgBoostLibrary& library = learners::silent_xgboost();
  void* tracker = nullptr;
  library.check(
      library.tracker_create(cat({R"({"dmlc_communicator":"rabit","sortby":1,"port":0,"n_workers":)",
                                  std::to_string(ranks), R"(,"host":")", address, "\"}"})
                                 .c_str(),
                             &tracker));
  library.check(library.tracker_run(tracker, "{}"));
  // Unless its thread is running by then, the next call sleeps for 100 ms.
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  const char* json = nullptr;
  library.check(library.tracker_arguments(tracker, &json));
  return json;
}

}  // namespace rt::learn
