// CatBoost has no C interface for training, so its Python package trains in a child process. The trees come
// back in rt's own format, and predicting needs no Python.
#include "learners/family.hpp"

#include "learn/learner_library.hpp"
#include "learners/catboost/oblivious.hpp"
#include "learners/catboost/python.hpp"
#include "learners/common/rounds.hpp"
#include "learners/common/rows.hpp"
#include "learners/trees/tree.hpp"
#include "messages.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <climits>
#include <cmath>
#include <set>
#include <system_error>

namespace rt::learn::learners {

/// The text of train.py.
extern const char* const catboost_script;

namespace {

constexpr std::array parameters{
    Parameter::whole("iterations", 1, 1e6),
    Parameter::positive("learning_rate", 1),
    Parameter::whole("depth", 1, 16),
    Parameter::number("l2_leaf_reg", 0),
    Parameter::number("random_strength", 0),
    Parameter::positive("rsm", 1),
    Parameter::whole("border_count", 1, 65'535),
    Parameter::whole("one_hot_max_size", 0, 255),
    Parameter::whole("leaf_estimation_iterations", 1, 1000),
    Parameter::choice("boosting_type", "Plain,Ordered"),
    Parameter::choice("bootstrap_type", "Bayesian,Bernoulli,MVS,No"),
    Parameter::number("bagging_temperature", 0),
    Parameter::positive("subsample", 1),
    Parameter::choice("loss_function", "RMSE,MAE,MAPE", Suits::regression),
};

constexpr double default_rate = 0.05;
constexpr const char* python_variable = "RT_CATBOOST_PYTHON";

int max_rounds(const Settings& settings) { return settings.whole("iterations", 10'000); }

std::string python() {
  return variable_value(python_variable).value_or(installed_file("catboost/bin/python").value_or("python3"));
}

std::optional<std::string> missing() {
  try {
    PythonChild child(python(),
                      "import importlib.util as u, os; u.find_spec('catboost') and os.write(4, bytes(8))", {},
                      file_in_memory(), 1);
    if (std::array<double, 1> found{}; child.receive(found)) return {};
  } catch (const std::system_error&) {
    // Without Python the remedy is the same.
  }
  if (const auto named = variable_value(python_variable)) {
    return cat({"CatBoost is not installed for ", *named, ", which ", python_variable,
                " names; add it with: ", *named, " -m pip install catboost"});
  }
  return cat(
      {"CatBoost is not installed; add it with: python3 -m venv ~/catboost && ~/catboost/bin/pip install "
       "catboost && export ",
       python_variable, "=~/catboost/bin/python"});
}

std::string_view metric_name(Metric metric, Problem problem) {
  const bool is_binary = problem == Problem::binary;
  switch (metric) {
    case Metric::accuracy: return "Accuracy";
    // For more than two classes CatBoost has no balanced accuracy. The mean F1 weighs classes alike too.
    case Metric::balanced_accuracy: return is_binary ? "BalancedAccuracy" : "TotalF1:average=Macro";
    case Metric::f1: return is_binary ? "F1" : "TotalF1:average=Macro";
    case Metric::mcc: return "MCC";
    case Metric::roc_auc:
    case Metric::log_loss: return is_binary ? "Logloss" : "MultiClass";
    case Metric::rmse: return "RMSE";
    case Metric::mae: return "MAE";
    case Metric::r2: break;
  }
  return "R2";
}

std::string parameters_json(const Settings& settings, const FitRequest& request, const Rounds& rounds) {
  const Problem problem = request.data.problem();
  const std::string loss(
      metric_name(problem == Problem::regression ? Metric::rmse : Metric::log_loss, problem));
  Parameters all = settings.all();
  all["iterations"] = std::to_string(rounds.limit());
  all.insert({{"loss_function", loss},
              {"eval_metric", rounds.validates() ? std::string(metric_name(rounds.metric(), problem)) : loss},
              {"learning_rate", number_text(default_rate)},
              // A split on a statistic of several categories at once has no place in rt's trees.
              {"max_ctr_complexity", "1"},
              // Statistics of the label take twice the time, and gain only where categories are many.
              {"one_hot_max_size", "64"},
              {"random_seed", std::to_string(request.seed % INT_MAX)},
              {"thread_count", std::to_string(std::max(request.threads, 1))}});
  std::string json;
  for (const auto& [name, value] : all) {
    const std::string_view quote = std::isalpha(static_cast<unsigned char>(value[0])) != 0 ? "\"" : "";
    json += cat({json.empty() ? "{\"" : ",\"", name, "\":", quote, value, quote});
  }
  return json + "}";
}

std::string levels_json(DatasetView data) {
  std::string json;
  for (std::size_t feature = 0; feature < data.features(); ++feature) {
    json += cat({feature == 0 ? "[" : ",", std::to_string(data.category_count(feature))});
  }
  return json + "]";
}

/// CatBoost refuses training rows whose labels, or whose features, are all the same.
bool has_nothing_to_learn(DatasetView data, Rows rows) {
  const auto same = [](float left, float right) {
    return left == right || (std::isnan(left) && std::isnan(right));
  };
  const auto same_label = [&](std::uint32_t row) {
    return same(static_cast<float>(data.labels()[row]), static_cast<float>(data.labels()[rows[0]]));
  };
  const auto same_features = [&](std::uint32_t row) {
    return std::ranges::equal(data.row(row), data.row(rows[0]), same);
  };
  return std::ranges::all_of(rows, same_label) || std::ranges::all_of(rows, same_features);
}

std::vector<std::byte> constant_model(const FitRequest& request) {
  request.on_progress({.round = 1, .best_round = 1});
  const Link link = request.data.problem() == Problem::regression ? Link::identity : Link::shares;
  return TreeWriter().finish(request.data, {link, prior(request.data, request.train_rows)});
}

/// The dataset's output for each of CatBoost's.
std::vector<std::uint32_t> outputs_of(DatasetView data, Rows rows) {
  if (data.problem() != Problem::multiclass) return {0};
  const std::vector<std::uint32_t> labels = gather<std::uint32_t>(data.labels(), rows);
  const std::set<std::uint32_t> classes(labels.begin(), labels.end());
  return {classes.begin(), classes.end()};
}

void write_columns(DatasetView data, Rows rows, const Descriptor& file) {
  std::vector<float> column(rows.size());
  const auto write = [&] { file.write(internal::as_text(std::as_bytes(std::span(column)))); };
  for (std::size_t feature = 0; feature < data.features(); ++feature) {
    for (std::size_t i = 0; i < rows.size(); ++i) column[i] = data.row(rows[i])[feature];
    write();
  }
  column = gather<float>(data.labels(), rows);
  write();
  column = relative_weights(data, rows);
  column.resize(rows.size(), 1);
  write();
}

/// Steers the child through its rounds, and returns what it exports.
std::vector<double> follow(PythonChild& child, Rounds& rounds) {
  std::array<double, 3> message{};
  while (child.receive(message)) {
    const auto [is_round, number, loss] = message;
    if (is_round == 0) {
      std::vector<double> exported(static_cast<std::size_t>(number));
      if (child.receive(exported)) return exported;
      break;
    }
    const bool go_on = rounds.validates() ? rounds.go_on(number, loss) : rounds.go_on();
    child.send(std::array{go_on ? 1.0 : 0.0, static_cast<double>(rounds.best())});
  }
  const std::string cause = child.cause_of_end();
  if (const auto advice = missing()) throw Error(*advice);
  throw_failure_of("CatBoost", cause);
}

std::vector<std::byte> fit(const Settings& settings, const FitRequest& given) {
  const DatasetView data = given.data;
  if (has_nothing_to_learn(data, given.train_rows)) return constant_model(given);
  const std::vector<std::uint32_t> outputs = outputs_of(data, given.train_rows);
  std::vector<std::uint32_t> rows(given.train_rows.begin(), given.train_rows.end());
  for (std::uint32_t row : given.rounds > 0 ? Rows() : given.validation_rows) {
    // It also refuses to score a class that it has not trained on.
    const bool is_known = data.problem() != Problem::multiclass ||
                          std::ranges::binary_search(outputs, static_cast<std::uint32_t>(data.labels()[row]));
    if (is_known) rows.push_back(row);
  }
  FitRequest request = given;
  request.validation_rows = Rows(rows).subspan(given.train_rows.size());
  Rounds rounds(request, max_rounds(settings), Patience::of_booster(request.train_rows.size()));

  try {
    const Descriptor columns = file_in_memory();
    write_columns(data, rows, columns);
    PythonChild child(python(), catboost_script,
                      {std::to_string(request.train_rows.size()), levels_json(data),
                       parameters_json(settings, request, rounds)},
                      columns, std::max(request.threads, 1));
    return convert_catboost(follow(child, rounds), outputs, data);
  } catch (const std::system_error& error) {
    throw Error(missing().value_or(cat({"cannot start CatBoost: ", error.what()})));
  }
}

Estimate estimate(const Settings& settings, const Shape& shape) {
  // Its trees are weaker than others', so it takes about twice the rounds.
  Estimate estimate =
      estimate_booster(shape, 160, 1.2e-9 * settings.number("depth", 6),
                       settings.number("learning_rate", default_rate) / 2, max_rounds(settings));
  estimate.memory_bytes += static_cast<std::uint64_t>(8 * shape.rows * shape.features);
  estimate.cpu_seconds += 0.7;
  return estimate;
}

}  // namespace

constinit const Family catboost_family{
    .parameters = parameters, .fit = fit, .predict = predict_trees, .missing = missing, .estimate = estimate};

}  // namespace rt::learn::learners
