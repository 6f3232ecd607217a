#include "learners/family.hpp"

#include "learners/common/rounds.hpp"
#include "learners/common/rows.hpp"
#include "learners/xgboost/xgboost_library.hpp"
#include "learners/xgboost/xgboost_text.hpp"
#include "messages.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

namespace rt::learn::learners {
namespace {

using Library = XgBoostLibrary;
using Handle = Library::Handle;

constexpr std::array parameters{
    Parameter::whole("n_estimators", 1),
    Parameter::positive("learning_rate"),
    Parameter::whole("max_depth", 1, 30),
    Parameter::whole("max_leaves", 0),
    Parameter::choice("grow_policy", "depthwise,lossguide"),
    Parameter::number("min_child_weight", 0),
    Parameter::number("gamma", 0),
    Parameter::number("max_delta_step", 0),
    Parameter::positive("subsample", 1),
    Parameter::positive("colsample_bytree", 1),
    Parameter::positive("colsample_bylevel", 1),
    Parameter::positive("colsample_bynode", 1),
    Parameter::number("reg_alpha", 0),
    Parameter::number("reg_lambda", 0),
    Parameter::whole("max_bin", 2, 65'535),
    Parameter::whole("max_cat_to_onehot", 1),
    Parameter::whole("max_cat_threshold", 1),
    Parameter::positive("scale_pos_weight"),
    Parameter::choice("objective", "reg:squarederror,reg:absoluteerror,count:poisson,reg:gamma,reg:tweedie",
                      Suits::regression),
    Parameter::number("tweedie_variance_power", 1, 1.999),
};

constexpr double default_rate = 0.1;

int max_rounds(const Settings& settings) { return settings.whole("n_estimators", 10'000); }

Parameters parameters_for(const Settings& settings, const FitRequest& request) {
  Parameters all = settings.all();
  all.erase("n_estimators");
  all.emplace("objective", xgboost_objective(request.data.problem()));
  if (request.data.problem() == Problem::multiclass)
    all.emplace("num_class", std::to_string(request.data.outputs()));
  all.insert({{"learning_rate", number_text(default_rate)},
              {"tree_method", "hist"},
              // One category against the rest, as if up to 100 of them were one-hot columns.
              {"max_cat_to_onehot", "101"},
              // The matrices' base margins overrule it, but XGBoost's own estimate fails for a single class.
              {"base_score", "0.5"},
              {"seed", std::to_string(request.seed % INT_MAX)},
              {"nthread", std::to_string(std::max(request.threads, 1))}});
  return all;
}

/// Boosting starts from the prior, in terms of the objective's link.
Finish start_of(const Settings& settings, const FitRequest& request) {
  const std::vector<double> shares = prior(request.data, request.train_rows);
  const auto log_of = [](double share) { return std::log(std::max(share, 1e-6)); };
  if (request.data.problem() == Problem::binary)
    return {Link::logistic, {log_of(shares[1]) - log_of(shares[0])}};
  Finish finish{link_of_xgboost(parameters_for(settings, request).at("objective"))};
  if (finish.link == Link::identity) return {Link::identity, shares};
  for (double share : shares) finish.base.push_back(log_of(share));
  return finish;
}

/// A booster in training, with the matrices that must outlive it.
class Training {
 public:
  Training(const Library& library, const FitRequest& request, const Settings& settings)
      : library_(library),
        request_(request),
        rounds_(request, max_rounds(settings), Patience::of_booster(request.train_rows.size())),
        finish_(start_of(settings, request)) {
    for (std::size_t feature = 0; feature < request.data.features(); ++feature) {
      types_.push_back(request.data.category_count(feature) > 0 ? "c" : "q");
    }
    train_ = make_matrix(request.train_rows);
    library.set_numbers(train_.get(), "label", gather<float>(request.data.labels(), request.train_rows), 1);
    library.set_numbers(train_.get(), "weight", relative_weights(request.data, request.train_rows), 1);
    if (rounds_.validates()) validation_ = make_matrix(request.validation_rows);
    const std::array matrices{train_.get(), validation_.get()};
    void* booster = nullptr;
    library.check(library.booster_create(matrices.data(), validation_ ? 2 : 1, &booster));
    booster_.reset(booster);
    for (const auto& [name, value] : parameters_for(settings, request)) set(name.c_str(), value.c_str());
  }

  void set(const char* name, const char* value) {
    library_.check(library_.booster_set_parameter(booster_.get(), name, value));
  }

  std::vector<std::byte> run() {
    int round = 0;
    do {
      library_.check(library_.booster_update(booster_.get(), round++, train_.get()));
    } while (validation_ ? rounds_.go_on(validation_predictions()) : rounds_.go_on());
    return save(rounds_.best());
  }

 private:
  Handle make_matrix(Rows rows) {
    Handle matrix = library_.make_matrix(gather_features(request_.data, rows), types_);
    std::vector<float> margins(rows.size() * finish_.base.size());
    for (std::size_t i = 0; i < margins.size(); ++i)
      margins[i] = static_cast<float>(finish_.base[i % finish_.base.size()]);
    library_.set_numbers(matrix.get(), "base_margin", margins, finish_.base.size());
    return matrix;
  }

  const Predictions& validation_predictions() {
    library_.predict(booster_.get(), validation_.get(), request_.validation_rows.size(), request_.data,
                     predictions_);
    return predictions_;
  }

  std::vector<std::byte> save(int rounds) {
    const Handle kept = library_.first_rounds(booster_.get(), rounds, types_);
    return convert_xgboost(library_.dump(kept.get()), request_.data, finish_);
  }

  const Library& library_;
  const FitRequest& request_;
  Rounds rounds_;
  Finish finish_;
  std::vector<const char*> types_;
  Handle train_{nullptr, library_.matrix_free};
  Handle validation_{nullptr, library_.matrix_free};
  Handle booster_{nullptr, library_.booster_free};
  Predictions predictions_;
};

std::vector<std::byte> fit(const Settings& settings, const FitRequest& request) {
  const Library& library = Library::get();
  library.check(library.configure(R"({"verbosity":0})"));
  Training training(library, request, settings);
  if (request.gpus > 0 && library.can_use_gpu(request.notify)) training.set("device", "cuda");
  return training.run();
}

Estimate estimate(const Settings& settings, const Shape& shape) {
  Estimate estimate = estimate_booster(shape, 40, 0.9e-9 * settings.number("max_depth", 6),
                                       settings.number("learning_rate", default_rate), max_rounds(settings));
  // Its matrix holds an index beside each value.
  estimate.memory_bytes += static_cast<std::uint64_t>(12 * shape.rows * shape.features);
  return estimate;
}

}  // namespace

constinit const Family xgboost_family{
    .parameters = parameters,
    .fit = fit,
    .predict = predict_trees,
    .missing = [] { return Library::file.missing(); },
    .estimate = estimate,
    .can_use_gpu = true,
};

}  // namespace rt::learn::learners
