#include <rt/bagging/bagging.hpp>
#include <set>

#include "support.hpp"

namespace {

using rt::bagging::Progress;

/// Predicts the mean label, and tells a gate where each fold ran.
struct Mean {
  rt::Actor<Gate> witness;
  bool throws = false;

  std::string name() const { return "Mean"; }
  std::vector<std::byte> fit(const rt::learn::FitRequest& request) const {
    if (throws) throw std::runtime_error("singular matrix");
    rt::get(witness.call<&Gate::pass>(::getpid() * 10 + request.threads));
    double sum = 0;
    for (const uint32_t row : request.train_rows) sum += request.data.labels()[row];
    const double mean = sum / static_cast<double>(request.train_rows.size());
    const auto bytes = std::as_bytes(std::span(&mean, 1));
    return {bytes.begin(), bytes.end()};
  }
  std::vector<double> predict(const rt::learn::PredictRequest& request) const {
    double mean = 0;
    std::memcpy(&mean, request.model.data(), sizeof mean);
    return std::vector(request.rows.size(), mean);
  }
};

/// Needs all of its node's memory.
struct Roomy {
  Mean mean;

  std::string name() const { return "Roomy"; }
  std::vector<std::byte> fit(const rt::learn::FitRequest& request) const {
    if (rt::nodes().at(0).free.memory.value() > 0) throw std::bad_alloc();
    return mean.fit(request);
  }
  std::vector<double> predict(const rt::learn::PredictRequest& request) const {
    return mean.predict(request);
  }
};

rt::learn::Dataset line() {
  std::string text = "x,y\n";
  for (int i = 0; i < 80; ++i) text += std::to_string(i) + "," + std::to_string(i * 1.5) + "\n";
  const rt::table::Table table = rt::table::parse_csv(text);
  return rt::learn::make_dataset(table.view(), {.label = "y"});
}

rt::Actor<Gate> open_gate() {
  auto gate = rt::spawn<Gate>();
  gate.call<&Gate::open>();
  return gate;
}

rt::learn::Predictions plain_loop(const rt::learn::Dataset& data) {
  const Mean learner{open_gate()};
  std::vector<rt::learn::FoldResult> folds;
  for (const auto& fold : rt::learn::make_folds(data.view()))
    folds.push_back(rt::learn::fit_fold(learner, data.view(), fold));
  return rt::learn::out_of_fold(data.view(), folds);
}

}  // namespace

TEST_CASE("a user's learner is bagged by a group as wide as the CPUs, to the result of a plain loop") {
  REQUIRE(all_is_free());
  const rt::learn::Dataset data = line();
  const Mean learner{open_gate()};
  const rt::bagging::Result result = rt::bagging::fit(learner, data);
  CHECK(result.out_of_fold == plain_loop(data));
  CHECK(result.model.folds.size() == 8);
  const std::vector<int> places = await_arrivals(learner.witness, 8);
  CHECK(std::set(places.begin(), places.end()).size() == 2);
  CHECK(all_is_free());
}

TEST_CASE("a member is replaced when the next fold needs another bundle") {
  const Mean learner{open_gate()};
  const auto bundle_of = [](const rt::learn::Fold& fold) {
    return rt::Resources{.cpus = fold.name == "S1F3" ? 2 : 1};
  };
  rt::bagging::fit(learner, line(), {.folds = 4, .bundle_of = bundle_of});
  std::vector<int> threads;
  for (const int place : await_arrivals(learner.witness, 4)) threads.push_back(place % 10);
  CHECK(threads == std::vector{1, 1, 2, 1});
}

TEST_CASE("a fold whose worker is killed is trained again, and finished folds are kept") {
  const rt::learn::Dataset data = line();
  const Mean learner{open_gate()};
  std::map<Progress::Event, int> events;
  const auto kill_halfway = [&](const Progress& progress) {
    ++events[progress.event];
    if (progress.event != Progress::Event::finished || progress.finished != 4) return;
    ::kill(await_arrivals(learner.witness, 4).back() / 10, SIGKILL);
  };
  const auto result = rt::bagging::fit(learner, data, {.bundle = {.cpus = 2}, .on_progress = kill_halfway});
  CHECK(result.out_of_fold == plain_loop(data));
  CHECK(events[Progress::Event::lost] == 1);
  CHECK(await_arrivals(learner.witness, 8).size() == 8);
}

TEST_CASE("a fold whose allocation fails is trained again alone, at no cost in retries") {
  REQUIRE(all_is_free());
  const auto result = rt::bagging::fit(Roomy{{open_gate()}}, line(), {.folds = 3, .retries = 0});
  CHECK(result.model.folds.size() == 3);
  CHECK_HAS(result.notices.at(0), "ran out of memory");
}

TEST_CASE("a learner's exception ends the fit, names the fold and frees the group") {
  CHECK_HAS(message_of<rt::TaskError>([] { rt::bagging::fit(Mean{{}, true}, line()); }), "`fold S1F");
  CHECK_THROWS_AS(rt::bagging::fit(Mean{}, line(), {.bundle = {.gpus = 7}}), rt::Unschedulable);
  CHECK(all_is_free());
}

TEST_CASE("a fold's default bundle is the cluster divided by the folds, up to a node, with overhead from 8") {
  const auto bundle = [](int node_count, double cpus) {
    const rt::Resources chosen =
        rt::bagging::default_bundle({}, 8, std::vector(node_count, rt::Node{"n", {.cpus = cpus}}));
    return std::pair(*chosen.cpus, *chosen.overhead_cpus);
  };
  CHECK(bundle(1, 2) == std::pair(1.0, 0.0));
  CHECK(bundle(1, 60) == std::pair(7.0, 0.0));
  CHECK(bundle(1, 64) == std::pair(8.0, 2.0));
  CHECK(bundle(32, 16) == std::pair(16.0, 2.0));
}
