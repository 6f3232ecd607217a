#include "learners/network/training.hpp"

#include "learn/random.hpp"
#include "learners/network/network.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <numbers>
#include <numeric>

namespace rt::learn::learners {
namespace {

const TorchApi& torch_api() {
  static const TorchApi* const api = [] {
    name_processor_to_openblas();
    decltype(&rt_torch_api_1) entry = nullptr;
    torch_plugin.bind(torch_plugin.open(), entry, "rt_torch_api_1");
    return entry();
  }();
  return *api;
}

void check(const char* failure) {
  if (failure != nullptr) throw_failure_of("libtorch", failure);
}

LabelScale scale_of(DatasetView data, Rows rows) {
  if (data.problem() != Problem::regression) return {};
  const std::vector<double> labels = gather<double>(data.labels(), rows);
  const double mean = prior(data, rows)[0];
  double variance = 0;
  for (double label : labels)
    variance += (label - mean) * (label - mean) / static_cast<double>(labels.size());
  const auto [lowest, highest] = std::ranges::minmax(labels);
  const double margin = 0.05 * (highest - lowest);
  // A label that was never negative, such as a count, is not predicted so.
  return {mean, variance > 0 ? std::sqrt(variance) : 1,
          lowest >= 0 ? std::max(lowest - margin, 0.0) : lowest - margin, highest + margin};
}

/// Its layers start as PyTorch's do. The vector for unseen categories starts at 0, since it may never train.
Network untrained(const Recipe& recipe, const FitRequest& request, Random& random) {
  Network network{.inputs = Inputs(request.data, request.train_rows, recipe.max_categories),
                  .scale = scale_of(request.data, request.train_rows)};
  network.widths.push_back(network.inputs.width());
  network.widths.insert(network.widths.end(), recipe.hidden.begin(), recipe.hidden.end());
  network.widths.push_back(request.data.outputs());
  const auto draw = [&](std::size_t count, double bound) {
    for (; count > 0; --count)
      network.parameters.push_back(static_cast<float>(bound * (2 * random.fraction() - 1)));
  };
  for (const CategoryInput& input : network.inputs.categories) {
    draw(input.width, 0);
    draw(std::size_t{input.vectors - 1} * input.width, std::numbers::sqrt3 * recipe.embedding_spread);
  }
  for (std::size_t i = 1; i < network.widths.size(); ++i) {
    draw((std::size_t{network.widths[i - 1]} + 1) * network.widths[i], 1 / std::sqrt(network.widths[i - 1]));
  }
  return network;
}

/// Deals the training rows into batches of one size. The few that are left over have their turn in other
/// epochs.
class Batches {
 public:
  Batches(const Network& network, const FitRequest& request, std::size_t size)
      : network_(network),
        request_(request),
        size_(size),
        order_(request.train_rows.size()),
        all_weights_(relative_weights(request.data, request.train_rows)) {
    std::iota(order_.begin(), order_.end(), 0);
    all_numbers_.reserve(order_.size() * network.inputs.numbers.size());
    for (std::uint32_t row : request.train_rows) {
      for (const NumberInput& input : network.inputs.numbers)
        all_numbers_.push_back(input.of(request.data.row(row)));
    }
    embedded_.resize(size * network.inputs.embedded_width());
    numbers_.resize(size * network.inputs.numbers.size());
    weights_.resize(size);
  }

  std::size_t count() const { return order_.size() / size_; }
  void shuffle(Random& random) { random.shuffle(order_); }

  /// It lasts until the next call.
  TorchBatch get(std::size_t batch) {
    const DatasetView data = request_.data;
    const std::size_t numbers = network_.inputs.numbers.size();
    std::int64_t* embedded = embedded_.data();
    targets_.assign(size_ * data.outputs(), 0);
    for (std::size_t i = 0; i < size_; ++i) {
      const std::size_t pick = order_[batch * size_ + i];
      const std::uint32_t row = request_.train_rows[pick];
      network_.inputs.for_each_embedded(data.row(row), [&](std::size_t index) { *embedded++ = index; });
      std::copy_n(all_numbers_.data() + pick * numbers, numbers, numbers_.data() + i * numbers);
      weights_[i] = (all_weights_.empty() ? 1 : all_weights_[pick]) / static_cast<float>(size_);
      if (data.problem() == Problem::regression) {
        targets_[i] =
            static_cast<float>((data.labels()[row] - network_.scale.mean) / network_.scale.deviation);
      } else {
        targets_[i * data.outputs() + static_cast<std::size_t>(data.labels()[row])] = 1;
      }
    }
    return {embedded_.data(), numbers_.data(), targets_.data(), weights_.data()};
  }

 private:
  const Network& network_;
  const FitRequest& request_;
  std::size_t size_;
  std::vector<std::uint32_t> order_;
  std::vector<float> all_weights_, all_numbers_;
  std::vector<std::int64_t> embedded_;
  std::vector<float> numbers_, targets_, weights_;
};

/// `done` is the share of all steps that lie behind.
void set_pace(const Recipe& recipe, double done, TorchBatch& batch) {
  batch.learning_rate = recipe.learning_rate;
  if (!recipe.has_one_cycle) return;
  constexpr double rising = 0.25;
  const double phase = done < rising ? 1 - done / rising : (done - rising) / (1 - rising);
  const double height = (1 + std::cos(std::numbers::pi * phase)) / 2;
  batch.learning_rate *= std::lerp(done < rising ? 1 / 25.0 : 1e-5, 1.0, height);
  batch.momentum = std::lerp(0.95, 0.85, height);
}

TorchPlan plan_of(const Recipe& recipe, const Network& network, const FitRequest& request, Random& random) {
  TorchPlan plan = recipe.plan;
  plan.embedding_parameters = network.inputs.embedding_parameters();
  plan.embedded_inputs = network.inputs.embedded_width();
  plan.widths = network.widths.data();
  plan.layers = std::ssize(network.widths) - 1;
  plan.initial_parameters = network.parameters.data();
  plan.batch_rows = std::min(plan.batch_rows, std::ssize(request.train_rows));
  plan.batch_norm = plan.batch_norm && plan.batch_rows > 1;
  plan.seed = random.next();
  plan.threads = std::clamp(request.threads, 1, plan.threads);
  plan.on_gpu = request.gpus > 0 && torch_api().has_gpu();
  if (request.gpus > 0 && !plan.on_gpu) {
    request.notify(
        "libtorch cannot use the GPU it was granted, so the networks train on CPUs; ask for no GPU, or build "
        "rt "
        "with a CUDA libtorch in RT_TORCH_DIR");
  }
  return plan;
}

}  // namespace

std::vector<std::byte> train_network(const Recipe& recipe, const FitRequest& request) {
  const TorchApi& api = torch_api();
  Random random(request.seed);
  Network network = untrained(recipe, request, random);
  const TorchPlan plan = plan_of(recipe, network, request, random);
  void* created = nullptr;
  check(api.create(&plan, &created));
  const std::unique_ptr<void, void (*)(void*)> trainer(created, api.destroy);

  Batches batches(network, request, plan.batch_rows);
  Rounds rounds(request, recipe.epochs, recipe.patience);
  const double all_steps = static_cast<double>(batches.count()) * rounds.limit();
  // The average looks back about an epoch, and less while the first weights would still hold it back.
  const double average_share = 1 / std::max(static_cast<double>(batches.count()), 50.0);
  double steps = 0;
  std::vector<float> best;
  for (bool go_on = true; go_on;) {
    batches.shuffle(random);
    // An epoch of a large table is too long to wait for, so a part of one may count as the last.
    for (std::size_t index = 0; index < batches.count() && go_on; ++index) {
      TorchBatch batch = batches.get(index);
      set_pace(recipe, steps++ / all_steps, batch);
      batch.average_share = recipe.averages_weights ? std::max(average_share, 4 / (steps + 3)) : 0;
      check(api.step(trainer.get(), &batch));
      go_on = index % 32 != 31 || !request.should_stop();
    }
    check(api.read(trainer.get(), network.parameters.data()));
    const Rows scored = rounds.validates() ? request.validation_rows : Rows();
    const Predictions predictions{request.data.outputs(),
                                  network.predict(request.data, scored, plan.threads)};
    go_on &= scored.empty() ? rounds.go_on() : rounds.go_on(predictions);
    if (rounds.last_was_best()) best = network.parameters;
  }
  network.parameters = std::move(best);
  return network.write(request.data);
}

}  // namespace rt::learn::learners
