#include "learners/family.hpp"

#include "learners/network/network.hpp"
#include "learners/network/training.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace rt::learn::learners {
namespace {

constexpr double widest_layer = 8192;

constexpr std::array torch_parameters{
    Parameter::whole("num_epochs", 1),
    Parameter::positive("learning_rate", 10),
    Parameter::whole("num_layers", 1, Network::most_layers - 1),
    Parameter::whole("hidden_size", 1, widest_layer),
    Parameter::number("dropout_prob", 0, 0.95),
    Parameter::number("weight_decay", 0, 10),
    Parameter::whole("batch_size", 1, 65'536),
    Parameter::flag("use_batchnorm"),
    Parameter::choice("loss_function", "mse,mae", Suits::regression),
};

constexpr std::array fastai_parameters{
    Parameter::whole("epochs", 1),
    Parameter::positive("lr", 10),
    Parameter{"layers", Parameter::Type::wholes, 1, widest_layer},
    Parameter::number("ps", 0, 0.95),
    Parameter::number("emb_drop", 0, 0.95),
    Parameter::number("wd", 0, 10),
    Parameter::whole("bs", 1, 65'536),
    Parameter::choice("loss_function", "mse,mae", Suits::regression),
};

Loss loss_of(const Settings& settings, Problem problem, Metric metric) {
  if (problem != Problem::regression) return Loss::cross_entropy;
  const bool is_absolute =
      settings.is("loss_function", "mae") || (metric == Metric::mae && !settings.is("loss_function", "mse"));
  return is_absolute ? Loss::absolute_error : Loss::squared_error;
}

Recipe torch_recipe(const Settings& settings, DatasetView, double rows) {
  const int batch_rows = std::min(16 << static_cast<int>(std::log10(rows)), 512);
  const bool has_batch_norm = settings.is("use_batchnorm", "true");
  return {.max_categories = 100,
          .hidden =
              std::vector<std::uint32_t>(settings.whole("num_layers", 4), settings.whole("hidden_size", 128)),
          .embedding_spread = 0.3,
          .epochs = settings.whole("num_epochs", 1000),
          // The more steps an epoch has, the fewer are needed to see that the score has stopped rising.
          .patience = {.share = 0.5, .extra = std::clamp(2e5 / rows, 5.0, 20.0)},
          .learning_rate = settings.number("learning_rate", 2e-3),
          .averages_weights = !has_batch_norm,
          .plan = {.batch_rows = settings.whole("batch_size", batch_rows),
                   .batch_norm = has_batch_norm,
                   .dropout = settings.number("dropout_prob", 0.1),
                   .weight_decay = settings.number("weight_decay", 1e-6)}};
}

Recipe fastai_recipe(const Settings& settings, DatasetView data, double rows) {
  std::vector<std::uint32_t> hidden = settings.wholes("layers");
  const auto base = static_cast<std::uint32_t>(std::max<std::size_t>(2 * data.outputs(), 100));
  if (hidden.empty()) hidden = {2 * base, base};
  const int batch_rows = rows >= 200'000 ? 512 : rows > 256 ? 256 : 32;
  return {.max_categories = 1000,
          .hidden = std::move(hidden),
          .embedding_spread = 0.01,
          .epochs = settings.whole("epochs", 30),
          .patience = {},
          .learning_rate = settings.number("lr", 1e-2),
          .has_one_cycle = true,
          .plan = {.batch_rows = settings.whole("bs", batch_rows),
                   .batch_norm = true,
                   .dropout = settings.number("ps", 0.1),
                   .embedding_dropout = settings.number("emb_drop", 0.1),
                   .weight_decay = settings.number("wd", 0.01),
                   .decouples_decay = true,
                   .square_momentum = 0.99,
                   .epsilon = 1e-5}};
}

/// About how many weights the layers have.
double weight_count(const Recipe& recipe, DatasetView data) {
  double width = 0;
  for (std::size_t feature = 0; feature < data.features(); ++feature) {
    const std::size_t categories = std::min(data.category_count(feature), recipe.max_categories);
    width += categories == 0 ? 1 : embedding_width(categories + 1);
  }
  double count = 0;
  for (std::uint32_t next : recipe.hidden) count += std::exchange(width, next) * next;
  return count + width * static_cast<double>(data.outputs());
}

/// Threads wait for each other at every operation, which pays only when the matrices are large.
int useful_threads(const Recipe& recipe, DatasetView data) {
  return static_cast<int>(std::clamp(weight_count(recipe, data) * recipe.plan.batch_rows / 3e7, 1.0, 16.0));
}

using RecipeOf = Recipe (*)(const Settings&, DatasetView, double rows);

template <RecipeOf recipe_of>
std::vector<std::byte> fit(const Settings& settings, const FitRequest& request) {
  Recipe recipe = recipe_of(settings, request.data, static_cast<double>(request.train_rows.size()));
  recipe.plan.loss = loss_of(settings, request.data.problem(), request.metric);
  recipe.plan.threads = useful_threads(recipe, request.data);
  return train_network(recipe, request);
}

template <RecipeOf recipe_of>
Estimate estimate(const Settings& settings, const Shape& shape) {
  const Recipe recipe = recipe_of(settings, shape.data, shape.rows);
  const double weights = weight_count(recipe, shape.data);
  const double epochs = std::min(recipe.epochs, shape.data.problem() == Problem::binary ? 25 : 200);
  const double steps = epochs * shape.rows / static_cast<double>(recipe.plan.batch_rows);
  return {.memory_bytes =
              static_cast<std::uint64_t>(180e6 + 50 * weights + shape.rows * (4 * shape.features + 20)),
          .cpu_seconds = 0.5 + steps * 2e-4 + epochs * shape.rows * weights * 7e-11,
          .useful_threads = useful_threads(recipe, shape.data)};
}

template <RecipeOf recipe_of>
constexpr Family family_of(std::span<const Parameter> parameters) {
  return {.parameters = parameters,
          .fit = fit<recipe_of>,
          .predict =
              [](const PredictRequest& request) {
                return Network::read(request).predict(request.data, request.rows, request.threads);
              },
          .missing = [] { return torch_plugin.missing(); },
          .estimate = estimate<recipe_of>,
          .can_use_gpu = true};
}

}  // namespace

constinit const Family torch_family = family_of<torch_recipe>(torch_parameters);
constinit const Family fastai_family = family_of<fastai_recipe>(fastai_parameters);

}  // namespace rt::learn::learners
