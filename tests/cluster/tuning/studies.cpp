// Studies for studies_test.cpp, by name. Each prints its result as JSON on standard error, apart from its
// trials' lines.
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <rt/bagging/bagging.hpp>
#include <rt/boosting/boosting.hpp>
#include <rt/collective.hpp>
#include <rt/tuning/tuning.hpp>

namespace {

using namespace rt::tuning;

void misbehave(const Config& config, Reporter& reporter) {
  const std::string how = config.text("how");
  if (how == "throw") throw std::invalid_argument("no such layer");
  if (how == "crash") std::raise(SIGSEGV);
  if (how == "hang") ::pause();
  if (how == "nan") reporter.report({{"accuracy", NAN}});
  if (how == "acc") reporter.report({{"acc", 1}});
  if (how == "well") reporter.report({{"accuracy", 0.5}});
}

int count_threads() {
  int count = 0;
#pragma omp parallel reduction(+ : count)
  ++count;
  return count;
}

/// Its score is the sum of `x` over the epochs, so it shows whether a checkpoint was used.
void climb(const Config& config, Reporter& reporter) {
  int epoch = 0;
  double height = 0;
  if (const auto saved = reporter.checkpoint()) std::sscanf(saved->c_str(), "%d %lf", &epoch, &height);
  for (;;) {
    height += config.real("x");
    std::printf("epoch\n");
    ++epoch;
    reporter.report({{"epoch", epoch}, {"height", height}}, std::to_string(epoch) + " " + to_string(height));
  }
}

struct Rank {
  void train(double x, const Reporter& reporter) {
    for (int epoch = 1;; ++epoch) {
      const double sum = rt::collective::allreduce(x * epoch);
      // The last rank is on another node than the trial's function.
      if (rt::collective::rank() == 1)
        reporter.report({{"epoch", epoch}, {"score", sum}, {"apart", rt::collective::local_size() == 1}});
    }
  }
};

void reduce(const Config& config, Reporter& reporter) {
  const rt::Group<Rank> team = reporter.spawn_group<Rank>();
  rt::get(team.call<&Rank::train>(config.real("x"), reporter));
}

void boost(const Config& config, Reporter& reporter, const rt::boosting::Matrix& rows) {
  const auto model = rt::boosting::train(
      rows,
      {.rounds = 3, .parameters = {{"max_depth", config.text("depth")}}, .placement = reporter.placement()});
  const int workers = rt::get(model).workers;
  reporter.report({{"score", rt::get(rt::boosting::evaluate(model, rows))}, {"workers", workers}});
}

void bag(const Config& config, Reporter& reporter, const rt::learn::Dataset& data) {
  const rt::learn::BuiltIn model{"XGBoost", {{"max_depth", config.text("depth")}, {"n_estimators", "3"}}};
  reporter.report(
      {{"score", rt::bagging::fit(model, data, {.folds = 4, .placement = reporter.placement()}).score}});
}

Result study(const std::string& name, const std::string& argument) {
  const Space unit{real("x", 0, 1)};
  const Space depths{integer("depth", 2, 5)};
  Options spanning{.metric = "score", .trials = 4, .bundles = 2, .strategy = rt::Strategy::strict_spread};
  if (name == "faults")
    return run<misbehave>({choice("how", {"well", "throw", "crash", "hang", "nan", "acc", "mute"})},
                          {.metric = "accuracy", .searcher = Searcher::grid, .trial_timeout = 2});
  if (name == "hopeless")
    return run<misbehave>({choice("how", {argument})}, {.metric = "accuracy", .trials = 1000});
  if (name == "large")
    return run<misbehave>(unit, {.metric = "accuracy", .trials = 1, .resources = {.cpus = 64}});
  if (name == "openmp") {
    count_threads();
    constexpr auto trial = [](const Config&, Reporter& reporter) {
      reporter.report({{"threads", count_threads()}});
    };
    return run<trial>(unit, {.metric = "threads", .trials = 2, .resources = {.cpus = 2}});
  }
  if (name == "target")
    return run<climb>(unit, {.metric = "height", .target = 0.9, .searcher = Searcher::random, .max_time = 1});
  if (name == "limit") return run<climb>(unit, {.metric = "height", .time_limit = 0.3});
  if (name == "climb")
    return run<climb>(unit, {.metric = "height",
                             .trials = 12,
                             .scheduler = static_cast<Scheduler>(std::stoi(argument)),
                             .max_time = 9,
                             .out = "study" + argument});
  if (name == "boost")
    return run<boost>(depths, spanning, rt::get(rt::boosting::load(argument, {.label = "c15"})));
  if (name == "bag") {
    const rt::table::Table table = rt::table::read_csv(argument);
    return run<bag>(depths, spanning, rt::put(rt::learn::make_dataset(table.view(), {.label = "c15"})));
  }
  spanning.trials = 12;
  spanning.scheduler = Scheduler::asha;
  spanning.max_time = 9;
  return run<reduce>(unit, spanning);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string json = study(argv[1], argc > 2 ? argv[2] : "").json();
  std::fprintf(stderr, "result: %s", json.c_str());
  return 0;
}
