#include "learners/common/rounds.hpp"
#include "learners/common/rows.hpp"
#include "learners/lightgbm/lightgbm_library.hpp"
#include "learners/lightgbm/lightgbm_parameters.hpp"
#include "learners/lightgbm/lightgbm_text.hpp"
#include "learners/trees/tree.hpp"
#include "messages.hpp"

#include <rt/learn/lightgbm.hpp>

namespace rt::learn {
namespace {

using namespace learners;
using Library = LightGbmLibrary;
using Handle = Library::Handle;

std::string parameters_for(const LightGbm& learner, const FitRequest& request) {
  std::map<std::string, std::string> parameters = learner.parameters;
  parameters.emplace("learning_rate", number_text(learner.learning_rate));
  parameters.emplace("num_leaves", std::to_string(learner.leaves));
  return lightgbm_parameters(std::move(parameters), request.data, request.train_rows.size(), request.seed,
                             request.threads);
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
    return convert_lightgbm(library_.save(booster_.get(), rounds_.best(), request_.data), request_.data);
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
    const DatasetView data = request_.data;
    Handle dataset =
        library_.make_dataset(gather_features(data, rows), data.features(), parameters, reference);
    library_.set_field(dataset.get(), "label", gather<float>(data.labels(), rows));
    library_.set_field(dataset.get(), "weight", relative_weights(data, rows));
    return dataset;
  }

  const Predictions& validation_predictions() {
    library_.predict(booster_.get(), 1, request_.validation_rows.size(), request_.data, predictions_);
    return predictions_;
  }

  const Library& library_;
  const FitRequest& request_;
  Rounds rounds_;
  Handle train_;
  Handle validation_{nullptr, library_.dataset_free};
  Handle booster_{nullptr, library_.booster_free};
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
