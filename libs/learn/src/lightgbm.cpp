#include "early_stopping.hpp"
#include "lightgbm_library.hpp"
#include "messages.hpp"

#include <rt/learn/lightgbm.hpp>

#include <climits>

namespace rt::learn {
namespace {

using Library = internal::LightGbmLibrary;
using Handle = Library::Handle;
using Rows = std::span<const std::uint32_t>;

std::vector<float> gather_features(DatasetView data, Rows rows) {
  std::vector<float> values;
  values.reserve(rows.size() * data.features());
  for (std::uint32_t row : rows) values.insert(values.end(), data.row(row).begin(), data.row(row).end());
  return values;
}

template <class Number>
std::vector<Number> gather_labels(DatasetView data, Rows rows) {
  std::vector<Number> labels(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) labels[i] = static_cast<Number>(data.labels()[rows[i]]);
  return labels;
}

/// How many numbers LightGBM predicts for a row. Of two classes it predicts only the second.
std::size_t raw_outputs(DatasetView data) { return data.problem() == Problem::binary ? 1 : data.outputs(); }

void expand_binary(std::span<const double> second_class, std::span<double> both) {
  for (std::size_t row = 0; row < second_class.size(); ++row) {
    both[2 * row] = 1 - second_class[row];
    both[2 * row + 1] = second_class[row];
  }
}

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
  Training(const Library& library, const FitRequest& request, const std::string& parameters)
      : library_(library), request_(request), train_(make_dataset(request.train_rows, parameters, nullptr)) {
    void* booster = nullptr;
    library.check(library.booster_create(train_.get(), parameters.c_str(), &booster));
    booster_.reset(booster);
    int classes = 0;
    library.check(library.booster_classes(booster, &classes));
    if (static_cast<std::size_t>(classes) != raw_outputs(request.data)) {
      throw Error("the LightGBM parameter \"num_class\" does not fit the label; leave it out");
    }
    if (request.validation_rows.empty()) return;
    validation_ = make_dataset(request.validation_rows, parameters, train_.get());
    library.check(library.booster_add_validation(booster, validation_.get()));
  }

  /// Returns the model as it was at its best round.
  std::vector<std::byte> run(int max_rounds) {
    const std::vector<double> labels = gather_labels<double>(request_.data, request_.validation_rows);
    internal::EarlyStopping stopping(request_.metric, request_.train_rows.size());
    int finished = 0;
    for (int round = 0; round < max_rounds && finished == 0; ++round) {
      library_.check(library_.booster_update(booster_.get(), &finished));
      if (validation_ && stopping.should_stop(labels, validation_predictions())) break;
    }
    return save(stopping.best_round());
  }

 private:
  Handle make_dataset(Rows rows, const std::string& parameters, void* reference) const {
    const std::vector<float> values = gather_features(request_.data, rows);
    const std::vector<float> labels = gather_labels<float>(request_.data, rows);
    void* created = nullptr;
    library_.check(library_.dataset_from_matrix(values.data(), Library::float32, rows.size(),
                                                request_.data.features(), Library::row_major,
                                                parameters.c_str(), reference, &created));
    Handle dataset(created, library_.dataset_free);
    library_.check(
        library_.dataset_set_field(created, "label", labels.data(), labels.size(), Library::float32));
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
      expand_binary(by_class_, predictions_.values);
      return predictions_;
    }
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t k = 0; k < outputs; ++k)
        predictions_.values[row * outputs + k] = by_class_[k * rows + row];
    }
    return predictions_;
  }

  /// Saves all rounds when `rounds` is 0.
  std::vector<std::byte> save(int rounds) const {
    // Writing the trees is slow, so the first buffer is large enough for most models.
    constexpr std::size_t usual_tree_bytes = 5000;
    std::string text;
    auto length = static_cast<std::int64_t>((rounds + 1) * raw_outputs(request_.data) * usual_tree_bytes);
    while (static_cast<std::size_t>(length) > text.size()) {
      text.resize(length);
      library_.check(library_.booster_save(booster_.get(), 0, rounds, 0, length, &length, text.data()));
    }
    text.resize(length - 1);
    // The list of parameters at the end has the thread count in it, and predicting does not need it.
    const auto bytes =
        std::as_bytes(std::span(text.data(), std::min(text.size(), text.rfind("\nparameters:\n"))));
    return {bytes.begin(), bytes.end()};
  }

  const Library& library_;
  const FitRequest& request_;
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
  const Library& library = Library::get();
  library.check(library.set_max_threads(request.threads));
  const std::string text = parameters_for(*this, request);
  if (request.gpus > 0 && !parameters.contains("device_type")) {
    // The C interface cannot be asked whether it has GPU code, only told to use it.
    try {
      return Training(library, request, text + "device_type=cuda").run(max_rounds);
    } catch (const Error& error) {
      const std::string_view cause = error.what();
      request.notify(
          cat({"LightGBM cannot use the GPU it was granted, so it trains on CPUs; ask for no GPU, or "
               "set RT_LIGHTGBM_LIBRARY to a CUDA build (",
               cause.substr(0, cause.find('\n')), ")"}));
    }
  }
  return Training(library, request, text).run(max_rounds);
}

std::vector<double> LightGbm::predict(const PredictRequest& request) const {
  const Library& library = Library::get();
  library.check(library.set_max_threads(request.threads));
  const std::string text(reinterpret_cast<const char*>(request.model.data()), request.model.size());
  void* loaded = nullptr;
  int rounds = 0;
  library.check(library.booster_load(text.c_str(), &rounds, &loaded));
  const Handle booster(loaded, library.booster_free);
  int classes = 0;
  library.check(library.booster_classes(loaded, &classes));
  if (static_cast<std::size_t>(classes) != raw_outputs(request.data)) {
    throw Error(
        "this LightGBM model predicts other classes than the data has; make the data with apply_schema");
  }

  const std::vector<float> values = gather_features(request.data, request.rows);
  const std::string settings = cat({"verbosity=-1 num_threads=", std::to_string(request.threads)});
  std::vector<double> raw(request.rows.size() * classes);
  std::int64_t count = 0;
  library.check(library.booster_predict(loaded, values.data(), Library::float32, request.rows.size(),
                                        request.data.features(), Library::row_major, 0, 0, -1,
                                        settings.c_str(), &count, raw.data()));
  if (request.data.problem() != Problem::binary) return raw;
  std::vector<double> both(2 * raw.size());
  expand_binary(raw, both);
  return both;
}

}  // namespace rt::learn
