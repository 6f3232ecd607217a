#include "learners/common/rounds.hpp"
#include "learners/common/rows.hpp"
#include "learners/lightgbm/lightgbm_library.hpp"
#include "learners/lightgbm/lightgbm_text.hpp"
#include "learners/trees/tree.hpp"
#include "messages.hpp"

#include <rt/learn/lightgbm.hpp>

#include <algorithm>
#include <climits>

namespace rt::learn {
namespace {

using namespace learners;
using Library = LightGbmLibrary;
using Handle = Library::Handle;

std::string parameters_for(const LightGbm& learner, const FitRequest& request) {
  const DatasetView data = request.data;
  std::string categorical;
  for (std::size_t feature = 0; feature < data.features(); ++feature) {
    if (data.category_count(feature) > 0)
      categorical += cat({categorical.empty() ? "" : ",", std::to_string(feature)});
  }
  std::map<std::string, std::string> parameters = learner.parameters;
  const auto unless_given = [&](const char* name, std::string_view value) {
    if (!value.empty()) parameters.emplace(name, value);
  };
  unless_given("objective", to_string(data.problem()));
  unless_given("num_class", std::to_string(raw_outputs(data)));
  unless_given("categorical_feature", categorical);
  unless_given("learning_rate", number_text(learner.learning_rate));
  unless_given("num_leaves", std::to_string(learner.leaves));
  unless_given("seed", std::to_string(request.seed % INT_MAX));
  unless_given("num_threads", std::to_string(request.threads));
  unless_given("verbosity", "-1");
  // At the usual 20 rows a leaf, a table of a few dozen rows could not be split at all.
  unless_given("min_data_in_leaf",
               std::to_string(std::clamp<std::size_t>(request.train_rows.size() / 10, 1, 20)));
  // These four keep each sum on one thread. Row-wise and sparse histograms, and LightGBM's own metrics,
  // add up a part from each thread, so their last bits would depend on the thread count.
  unless_given("deterministic", "true");
  unless_given("force_col_wise", "true");
  unless_given("is_enable_sparse", "false");
  unless_given("metric", "None");

  std::string text;
  for (const auto& [name, value] : parameters) {
    if (cat({name, value}).find_first_of(" \t\r\n=") != std::string::npos) {
      throw Error(
          cat({"the LightGBM parameter ", in_quotes(name), " has a space or an equals sign; remove it"}));
    }
    text += cat({name, "=", value, " "});
  }
  return text;
}

/// A booster in training, with the datasets that must outlive it.
class Training {
 public:
  Training(const Library& library, const FitRequest& request, const std::string& parameters, int max_rounds)
      : library_(library),
        request_(request),
        rounds_(request, max_rounds, Patience::of_booster(request.train_rows.size())),
        train_(make_dataset(request.train_rows, parameters, nullptr)) {
    void* booster = nullptr;
    library.check(library.booster_create(train_.get(), parameters.c_str(), &booster));
    booster_.reset(booster);
    int classes = 0;
    library.check(library.booster_classes(booster, &classes));
    if (static_cast<std::size_t>(classes) != raw_outputs(request.data)) {
      throw Error("the LightGBM parameter \"num_class\" does not fit the label; leave it out");
    }
    if (!rounds_.validates()) return;
    validation_ = make_dataset(request.validation_rows, parameters, train_.get());
    library.check(library.booster_add_validation(booster, validation_.get()));
  }

  /// Returns the model as it was at its best round.
  std::vector<std::byte> run() {
    while (add_round()) {
      if (!(validation_ ? rounds_.go_on(validation_predictions()) : rounds_.go_on())) break;
    }
    return convert_lightgbm(save(rounds_.best()), request_.data);
  }

 private:
  /// A try that finds no split adds no tree, unless it is the first. With random thresholds or features, the
  /// next may find one.
  bool add_round() {
    constexpr int most_tries = 50;
    for (int tries = 0; tries < most_tries; ++tries) {
      int is_stuck = 0;
      library_.check(library_.booster_update(booster_.get(), &is_stuck));
      if (is_stuck == 0 || rounds_.best() == 0) return true;
      if (request_.should_stop()) break;
    }
    return false;
  }

  Handle make_dataset(Rows rows, const std::string& parameters, void* reference) const {
    const std::vector<float> values = gather_features(request_.data, rows);
    const std::vector<float> labels = gather<float>(request_.data.labels(), rows);
    const std::vector<float> weights = relative_weights(request_.data, rows);
    void* created = nullptr;
    library_.check(library_.dataset_from_matrix(values.data(), Library::float32, rows.size(),
                                                request_.data.features(), Library::row_major,
                                                parameters.c_str(), reference, &created));
    Handle dataset(created, library_.dataset_free);
    library_.check(
        library_.dataset_set_field(created, "label", labels.data(), labels.size(), Library::float32));
    if (!weights.empty()) {
      library_.check(
          library_.dataset_set_field(created, "weight", weights.data(), weights.size(), Library::float32));
    }
    return dataset;
  }

  const Predictions& validation_predictions() {
    const std::size_t rows = request_.validation_rows.size();
    const std::size_t outputs = predictions_.outputs = request_.data.outputs();
    predictions_.values.resize(rows * outputs);
    by_class_.resize(rows * raw_outputs(request_.data));
    std::int64_t count = 0;
    library_.check(library_.booster_current_predictions(booster_.get(), 1, &count, by_class_.data()));
    if (request_.data.problem() == Problem::binary) {
      expand_binary<double>(by_class_, predictions_.values);
      return predictions_;
    }
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t k = 0; k < outputs; ++k)
        predictions_.values[row * outputs + k] = by_class_[k * rows + row];
    }
    return predictions_;
  }

  std::string save(int rounds) const {
    // Writing the trees is slow, so the first buffer is large enough for most models.
    constexpr std::size_t usual_tree_bytes = 5000;
    std::string text;
    auto length = static_cast<std::int64_t>((rounds + 1) * raw_outputs(request_.data) * usual_tree_bytes);
    while (static_cast<std::size_t>(length) > text.size()) {
      text.resize(length);
      library_.check(library_.booster_save(booster_.get(), 0, rounds, 0, length, &length, text.data()));
    }
    text.resize(length - 1);
    return text;
  }

  const Library& library_;
  const FitRequest& request_;
  Rounds rounds_;
  Handle train_;
  Handle validation_{nullptr, library_.dataset_free};
  Handle booster_{nullptr, library_.booster_free};
  std::vector<double> by_class_;
  Predictions predictions_;
};

}  // namespace

std::vector<std::byte> LightGbm::fit(const FitRequest& request) const {
  if (max_rounds < 1 || leaves < 2 || !(learning_rate > 0)) {
    throw Error("LightGBM needs max_rounds of 1 or more, leaves of 2 or more and a learning_rate above 0");
  }
  check_request(request);
  const Library& library = Library::get();
  library.check(library.set_max_threads(request.threads));
  const std::string text = parameters_for(*this, request);
  if (request.gpus > 0 && !parameters.contains("device_type")) {
    // The C interface cannot be asked whether it has GPU code, only told to use it.
    try {
      return Training(library, request, text + "device_type=cuda", max_rounds).run();
    } catch (const Error& error) {
      const std::string_view cause = error.what();
      request.notify(
          cat({"LightGBM cannot use the GPU it was granted, so it trains on CPUs; ask for no GPU, or "
               "set RT_LIGHTGBM_LIBRARY to a CUDA build (",
               cause.substr(0, cause.find('\n')), ")"}));
    }
  }
  return Training(library, request, text, max_rounds).run();
}

std::vector<double> LightGbm::predict(const PredictRequest& request) const {
  const std::string_view text(reinterpret_cast<const char*>(request.model.data()), request.model.size());
  if (!text.starts_with("tree\n")) return predict_trees(request);
  const std::vector<std::byte> model = convert_lightgbm(text, request.data);
  return predict_trees({model, request.data, request.rows, request.threads});
}

}  // namespace rt::learn
