// Simulations with a model whose every step is known. Each prints figures for simulations_test.cpp to judge.
#include <algorithm>
#include <cmath>
#include <rt/federated/federated.hpp>

using namespace rt::federated;

namespace {

constexpr size_t size = 4000;

/// Training moves every weight toward the mean of the samples' first numbers, by the rate. The loss is the
/// square of the first's distance.
class Follower final : public Model {
 public:
  std::vector<int64_t> layers() override { return {size}; }
  void get(std::span<float> weights) override { std::ranges::copy(weights_, weights.begin()); }
  void set(std::span<const float> weights) override { std::ranges::copy(weights, weights_.begin()); }
  Tally train(const Samples& samples, const Lesson& lesson) override {
    const Tally before = evaluate(samples);
    const double goal = mean_of(samples);
    for (float& weight : weights_) weight += static_cast<float>(lesson.rate * (goal - weight));
    return before;
  }
  Tally evaluate(const Samples& samples) override {
    const auto count = static_cast<double>(samples.count);
    return {count * std::pow(mean_of(samples) - weights_[0], 2), 0, count};
  }
  std::string save() override { return "follower"; }

 private:
  static double mean_of(const Samples& samples) {
    double sum = 0;
    for (int64_t i = 0; i < samples.count; ++i) sum += static_cast<const float*>(samples.features)[i];
    return sum / static_cast<double>(samples.count);
  }

  std::vector<float> weights_ = std::vector<float>(size);
};

Rows rows_of(const std::vector<float>& values, std::vector<uint32_t> owners = {}) {
  return {.shape = {1},
          .numbers = values,
          .labels = std::vector<int32_t>(values.size()),
          .owners = std::move(owners)};
}

/// A client with one sample of 1, and one with three of 2.
Data two_clients() { return {.train = rows_of({1, 2, 2, 2}, {0, 1, 1, 1}), .classes = 1}; }

Data alike(uint32_t clients, float value) {
  Data data{.train = rows_of(std::vector(clients, value)), .classes = 1};
  split(data.train, {.clients = clients});
  return data;
}

Result simulate(const Data& data, const Settings& settings, Strategy strategy = {}) {
  return run(
      data, settings,
      {.make_model = [](const Task&) -> std::unique_ptr<Model> { return std::make_unique<Follower>(); },
       .strategy = strategy,
       .on_round = [](const Round&) {}});
}

void print(const std::string& name, double value) { std::printf("%s %.9g\n", name.c_str(), value); }

double spread_of(const std::vector<float>& values) {
  double squares = 0;
  for (const float value : values) squares += value * value;
  return std::sqrt(squares / size);
}

const Settings one_round{.rounds = 1, .clients_per_round = 2, .client = {.rate = 1}};
const Strategy equal{.on_client = [](const Client&, std::span<float>) { return 1.0; }};

void strategies() {
  print("fedavg", simulate(two_clients(), one_round).weights[0]);
  Settings settings = one_round;
  settings.softmax_beta = 0.5;
  print("dga", simulate(two_clients(), settings).weights[0]);
  Strategy own = equal;
  own.on_server = [](int64_t, std::span<const float>, std::span<float> mean) { mean[0] *= 10; };
  print("own", simulate(two_clients(), one_round, own).weights[0]);

  Data data = two_clients();
  data.server = rows_of({10});
  data.validation = rows_of({0.8F});
  settings = one_round;
  settings.replay = {.rate = 0.5};
  print("replay", simulate(data, settings).weights[0]);
  print("fallen_back", simulate(data, {.rounds = 4,
                                       .clients_per_round = 2,
                                       .client = {.rate = 0.5},
                                       .validate_every = 1,
                                       .falls_back = true})
                           .weights[0]);
  for (const int rounds : {1, 2})
    print("stale_" + std::to_string(rounds),
          simulate(data, {.rounds = rounds, .clients_per_round = 2, .client = {.rate = 1}, .stale_chance = 1})
              .weights[0]);
  const Result dropping = simulate(
      alike(1000, 3), {.rounds = 1, .clients_per_round = 1000, .client = {.rate = 1}, .drop_chance = 0.3});
  print("dropped", static_cast<double>(dropping.rounds[0].dropped));
  print("after_drops", dropping.weights[0]);
  data.train.numbers[0] = NAN;
  print("without_diverged", simulate(data, one_round).weights[0]);
  settings = one_round;
  settings.quantisation.bits = 4;
  print("plain_bytes", static_cast<double>(simulate(two_clients(), one_round).rounds[0].sent_bytes));
  print("quantised_bytes", static_cast<double>(simulate(two_clients(), settings).rounds[0].sent_bytes));
}

void privacy() {
  for (const std::string kind : {"fedavg", "fedprox", "dga", "own"}) {
    Settings settings{
        .rounds = 1, .clients_per_round = 16, .client = {.rate = 1, .mu = kind == "fedprox" ? 0.1 : 0}};
    if (kind == "dga") settings.softmax_beta = 1;
    const Strategy strategy = kind == "own" ? equal : Strategy();
    settings.privacy = {.is_global = true, .clip = 0.5, .sigma = 3};
    const Result global = simulate(alike(160, 0), settings, strategy);
    print(kind + "_global", spread_of(global.weights));
    print(kind + "_epsilon",
          global.rounds[0].epsilon.value() / Accountant(Sampling::fixed, 0.1, 1.5).epsilon(1, 1e-5));
    settings.privacy = {.is_local = true, .clip = 0.5, .epsilon = 2};
    print(kind + "_local", spread_of(simulate(alike(160, 0), settings, strategy).weights));
    settings.privacy = {.is_global = true, .clip = 0.5, .sigma = 1e-9};
    print(kind + "_length", spread_of(simulate(alike(160, 1), settings, strategy).weights) * std::sqrt(size));
  }
}

void crowd(uint32_t clients) {
  const Result result =
      simulate(alike(clients, 1), {.rounds = 20, .clients_per_round = 1000, .client = {.rate = 0.5}});
  print("weight", result.weights[0]);
  print("clients", static_cast<double>(result.clients));
}

}  // namespace

int main(int, char** argv) {
  const std::string name = argv[1];
  name == "strategies" ? strategies() : name == "privacy" ? privacy() : crowd(std::stoul(name));
}
